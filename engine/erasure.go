package engine

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"countersign/approvals"
	"countersign/approvals/policy"
	"countersign/engine/api"
	"countersign/engine/ledger"
	"countersign/engine/search"
	"countersign/engine/store"
	"countersign/evidence"
	"countersign/evidence/history"
)

// ErasureGrounds are the reasons for which cases are erased. The proposal outlives
// its cases, so it takes one of these and no free text.
var ErasureGrounds = []string{
	"The retention period is over", "The subject asked for it", "A court or regulator ordered it", "It was recorded by mistake",
}

// An ErasureRequest names one case, or every case of a subject, or else the
// cases whose retention period is over, as many as one signature takes.
type ErasureRequest struct {
	Case, Subject string
	Grounds       string // one of ErasureGrounds
	Early         bool   // even inside the retention period
}

// ProposeErasure proposes the built-in action that erases cases, for an
// administrator to sign. It takes all of them or none.
func (e *Engine) ProposeErasure(ctx context.Context, c Caller, r ErasureRequest) (evidence.ID, error) {
	if !slices.Contains(ErasureGrounds, r.Grounds) {
		return evidence.ID{}, invalid("the grounds", "must be one of those listed")
	}
	cases, err := e.casesToErase(ctx, c, r)
	if err == nil && len(cases) == 0 {
		err = api.Refuse(http.StatusNotFound, api.CodeNotFound, "there is no such case to erase")
	}
	if err != nil {
		return evidence.ID{}, err
	}
	return e.ProposeBuiltIn(ctx, c, policy.ActionCaseErase, approvals.BuiltInArgs{Cases: cases, Early: r.Early}, r.Grounds)
}

func (e *Engine) casesToErase(ctx context.Context, c Caller, r ErasureRequest) ([]evidence.StreamID, error) {
	v, err := e.query(ctx, c, []string{evidence.RoleAuditor})
	switch {
	case err != nil:
		return nil, err
	case r.Case != "":
		s, err := e.findCase(v, c, r.Case)
		if err != nil {
			return nil, err
		}
		return []evidence.StreamID{s.ID}, nil
	case r.Subject != "":
		f, err := e.newCaseFinder(v, c, criteria{terms: []search.Term{{Field: search.Subject, Text: r.Subject}}})
		if err != nil {
			return nil, err
		}
		// Nothing is destroyed on the word of a projection.
		f.keep = func(_ history.World, s *history.Stream) bool {
			return s.Case != nil && slices.Contains(s.Case.Subjects, r.Subject)
		}
		return f.all(ctx, api.MaxErasure)
	}
	f, err := e.newCaseFinder(v, c, criteria{retentionOver: true})
	if err != nil {
		return nil, err
	}
	rows, err := f.fetch(ctx, store.Cursor{}, api.MaxErasure)
	var cases []evidence.StreamID
	for _, row := range rows {
		cases = append(cases, row.ID.Stream())
	}
	return cases, err
}

// checkErasable says why a case cannot be erased now, or returns nil.
func checkErasable(v *ledger.View, matter *history.Case, early bool) error {
	retention, err := RetentionOf(v)
	switch {
	case err != nil:
		return err
	case matter == nil || matter.Name == "":
		return unless(false, "a case is unknown, or already erased")
	case matter.Hold != nil:
		return api.Refuse(http.StatusConflict, api.CodeHeld, "the case %s is under a legal hold", matter.Name)
	case slices.ContainsFunc(matter.Proposals, func(p *history.Proposal) bool { return p.Status.InFlight() }):
		return api.Refuse(http.StatusConflict, api.CodeHeld, "the case %s has a grant with no result; reconcile that first", matter.Name)
	case !early && retention.Protects(matter, v.Now):
		return api.Refuse(http.StatusConflict, api.CodeRetained,
			"the case %s is inside its retention period of %d months; only an erasure that is proposed as early can take it", matter.Name, retention)
	}
	return nil
}

// erasureOf returns the records that erase a case, its own sources and its
// labels, or says why it cannot be erased.
func (e *Engine) erasureOf(tx *ledger.Tx, p *history.Proposal, id evidence.StreamID) ([]approvals.Effect, error) {
	args, err := approvals.ParseBuiltInArgs(p.Args)
	if err != nil {
		return nil, err
	}
	if len(args.Cases) > api.MaxErasure {
		return nil, tooLarge("the erasure", api.MaxErasure, "cases")
	}
	if at := slices.Index(args.Cases, id); slices.Contains(args.Cases[at+1:], id) {
		return nil, invalid("the erasure", "names a case twice")
	}
	matter := tx.Stream(id).Case
	if err := checkErasable(tx.View, matter, args.Early); err != nil {
		return nil, err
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

// scrubCursor is the log index below which every erasure has been scrubbed.
const scrubCursor = "scrub"

const (
	scrubWait  = 10 * time.Second // the longest that the signer waits for it
	scrubEvery = 5 * time.Second
)

// finishErasure clears what a committed erasure leaves in memory and in the
// database's own files. If it cannot, FinishErasures will.
func (e *Engine) finishErasure(ctx context.Context, index int64) (finished bool) {
	e.texts.Clear()
	done, _, err := e.store.Cursor(ctx, scrubCursor)
	if err == nil && done <= index {
		if err = e.store.Scrub(ctx); err == nil {
			err = e.store.AdvanceCursor(ctx, scrubCursor, index+1)
		}
	}
	if err != nil && ctx.Err() == nil {
		slog.Warn("an erased case may still be in the database's own files; trying again", "error", err)
	}
	return err == nil
}

// FinishErasures finishes, until ctx ends, each erasure that a crash or a long
// read, such as a backup, left unfinished.
func (e *Engine) FinishErasures(ctx context.Context) {
	for checked := int64(0); ; {
		size := e.ledger.Size()
		if size > checked {
			done, _, cursorErr := e.store.Cursor(ctx, scrubCursor)
			index, found, err := e.store.FindKind(ctx, max(checked, done), size, (*evidence.Erasure)(nil).Kind())
			if errors.Join(cursorErr, err) == nil && (!found || e.finishErasure(ctx, index)) {
				checked = size
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(scrubEvery):
		}
	}
}
