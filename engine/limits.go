package engine

import (
	"context"
	"errors"
	"math"

	"countersign/documents/layout"
	"countersign/documents/pdf"
	"countersign/engine/api"
	"countersign/engine/fair"
	"countersign/engine/ledger"
	"countersign/evidence"
	"countersign/evidence/bundle"
	"countersign/models/cores"
)

// Limits on writes in flight, in all and for each caller. One caller can fill batches, but delays
// another caller's write by only about one batch.
const maxWrites, maxWritesOfCaller = 4096, 512

// Limits on the files whose pages take turns at OCR.
const maxScans, maxScansOfCaller = 12, 4

// maxBulkyFiles limits the files, one of each caller, that take turns for the bulky part of their reading.
const maxBulkyFiles = 8

// Limits on bundles and archives that are being sent.
const maxExports, maxExportsOfCaller = 32, 4

// pools shares the writer, the document readers, OCR and exports fairly among callers.
type pools struct{ writer, readers, bulkyFiles, bulk, sandboxes, scans, pages, exports, copying *fair.Pool }

func newPools() pools {
	readers := int64(cores.Count)
	return pools{
		writer:     fair.NewPool("writes", maxWrites, maxWritesOfCaller),
		readers:    fair.NewPool("reading documents", 2*readers, readers),
		bulkyFiles: fair.NewPool("reading bulky documents", maxBulkyFiles, 1),
		bulk:       fair.NewPool("reading bulky documents", 1, 1),         // one can take half of the memory
		sandboxes:  fair.NewPatientPool(math.MaxInt64, int64(pdf.AtOnce)), // the reader bounds the total
		scans:      fair.NewPatientPool(maxScans, maxScansOfCaller),
		pages:      fair.NewPatientPool(layout.PagesAtOnce, layout.PagesAtOnce),
		exports:    fair.NewPool("exports", maxExports, maxExportsOfCaller),
		copying:    fair.NewPatientPool(readers, readers),
	}
}

// AwaitExport waits for room in the caller's share of the exports, which the request keeps until it ends.
// Call it before anything is loaded.
func AwaitExport(ctx context.Context, e *Core) error { return AsProblem(e.pools.exports.Hold(ctx, 1)) }

// Account returns the name under which the caller's use of shared resources is counted.
func (c Caller) Account() string {
	if c.Kind == evidence.ByKey {
		return c.Name
	}
	return " " + c.Name + string(c.Stream[:]) // no key's name has a space
}

// checkLimits refuses a command's records if they are too large, or if their case is.
func checkLimits(tx *ledger.Tx) error {
	for draft := range tx.Drafts() {
		// A record that cannot be decoded again would make its case fail verification permanently.
		if err := bundle.CheckContent(draft.Encoded()); errors.Is(err, bundle.ErrNotUTF8) {
			return err
		} else if err != nil {
			return api.TooLarge("", "%v; split the request", err)
		}
		if isNewWork(draft) && tx.View.Stream(draft.Stream).Weight > ledger.MaxStreamWeight {
			return api.TooLarge("", "the case is full, with about %d MiB of answers, proposals and other records, or "+
				"500,000 events; its open proposals can still be decided and executed, but start another case for more",
				ledger.MaxStreamWeight/2>>20)
		}
	}
	return nil
}

// isNewWork reports whether a record adds to a case, rather than concluding or protecting what is there.
func isNewWork(draft *evidence.Draft) bool {
	switch draft.Content.(type) {
	case *evidence.Run, *evidence.Event, *evidence.Proposal, *evidence.Document, *evidence.Case, *evidence.Assessments:
		return draft.Actor.Kind == evidence.ByKey
	}
	return false
}
