package engine

import (
	"net/http"
	"slices"

	"countersign/approvals"
	"countersign/engine/api"
	"countersign/engine/ledger"
	"countersign/evidence"
	"countersign/evidence/history"
)

// erasureOf returns the records that erase a case, its own sources and its
// labels, or says why it cannot be erased.
func (e *Engine) erasureOf(tx *ledger.Tx, id evidence.StreamID) ([]approvals.Effect, error) {
	matter := tx.Stream(id).Case
	switch {
	case matter == nil || matter.Name == "":
		return nil, unless(false, "a case is unknown, or already erased")
	case matter.Hold != nil:
		return nil, api.Refuse(http.StatusConflict, api.CodeHeld, "the case %s is under a legal hold", matter.Name)
	case slices.ContainsFunc(matter.Proposals, func(p *history.Proposal) bool { return p.Status.InFlight() }):
		return nil, api.Refuse(http.StatusConflict, api.CodeHeld, "the case %s has a grant with no result; reconcile that first", matter.Name)
	}
	tx.Require(id, func(now *history.Stream) bool {
		return now.Case != nil && len(now.Case.Runs) == len(matter.Runs) && len(now.Case.Exports) == len(matter.Exports)
	})
	parts := matter.Sources()
	for _, run := range matter.Runs {
		if labels := e.labelStream(run.ID); tx.Stream(labels).Length > 0 {
			parts = append(parts, labels)
		}
	}
	effects := []approvals.Effect{{Stream: id, Content: &evidence.Erasure{Case: id, Exports: matter.Exports}}}
	for _, part := range parts {
		effects = append(effects, approvals.Effect{Stream: part, Content: &evidence.Erasure{Case: id}})
	}
	return effects, nil
}
