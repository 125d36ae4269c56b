package trial

import (
	"context"
	"encoding/binary"
	"net/http"

	"countersign/approvals"
	"countersign/approvals/policy"
	"countersign/engine"
	"countersign/engine/api"
	"countersign/engine/gate"
	"countersign/engine/input"
	"countersign/engine/ledger"
	"countersign/engine/store"
	"countersign/evidence"
	"countersign/evidence/history"
)

// drawn reports whether a proposal is in a share. The draw is a hash of its id, which the service chose, under the
// store's secret. Nothing is written or sent when it is made, so there is nothing for an agent to observe.
func (svc *Service) drawn(id evidence.ID, share int) bool {
	lot := svc.core.Named("spot check", id.String())
	return int(binary.BigEndian.Uint64(lot[:])%policy.WholeShare) < share
}

// Drawn reports whether a proposal is drawn for a spot check. Never tell an agent.
func (svc *Service) Drawn(w history.World, p *history.Proposal) bool {
	return svc.drawn(p.ID, approvals.SpotCheckOf(w, p).Share)
}

// Awaits reports whether a proposal waits for a spot check that the caller can make.
func (svc *Service) Awaits(w history.World, c engine.Caller, in *history.Case, p *history.Proposal) bool {
	return approvals.MaySpotCheck(w, in, p, w.Stream(c.Stream).Person) == nil && svc.Drawn(w, p)
}

// SpotCheck records a person's opinion of a proposal that was drawn.
func (svc *Service) SpotCheck(ctx context.Context, c engine.Caller, proposal string, correct bool, note string) error {
	_, err := svc.core.Write(ctx, c, engine.Anyone, func(tx *ledger.Tx) error {
		if _, err := engine.PersonOf(tx, c); err != nil {
			return err
		}
		in, p, err := gate.FindProposal(tx, c, proposal)
		if err != nil {
			return err
		}
		check := &evidence.SpotCheck{Proposal: p.ID, Correct: correct, Note: note}
		err = input.FirstProblem(input.CheckNote("the note", note), approvals.CheckSpotCheck(tx, in, c.Actor, check))
		if err != nil {
			return err
		}
		// Proposals that people picked themselves would bias the error rate.
		if !svc.Awaits(tx, c, in, p) {
			return api.Refuse(http.StatusConflict, approvals.CodeNotPending, "it was not drawn for a spot check")
		}
		// A spot check changes no revision, so the writer confirms that none came between.
		tx.Require(in.Stream, func(now *history.Stream) bool {
			return now.Case != nil && now.Case.SpotCheck(p.ID) == nil
		})
		tx.Append(in.Stream, c.Actor, check, approvals.Dependencies(in, p.Proposal)...)
		return nil
	})
	return err
}

// ListSpotChecks lists the proposals that wait for a spot check by the caller, oldest first.
func (svc *Service) ListSpotChecks(
	ctx context.Context, c engine.Caller, page api.Page,
) (*api.List[gate.Reading], error) {
	v, err := svc.core.Query(ctx, c, engine.Anyone)
	if err != nil {
		return nil, err
	}
	person, err := engine.PersonOf(v, c)
	if err != nil {
		return nil, err
	}
	load := func(id evidence.ID) (gate.Reading, bool) {
		in, p, err := gate.FindProposal(v, c, id.String())
		return gate.Reading{View: v, Case: in, Proposal: p}, err == nil && svc.Awaits(v, c, in, p)
	}
	holds := func(role string) bool { return engine.HoldsSomewhere(person, role) }
	fetch := func(after store.Cursor, limit int) (rows []store.Listed, err error) {
		found, err := svc.Unchecked(ctx, store.Span{From: after.Index + 1}, holds)
		for _, u := range found {
			if _, mine := load(u.ID); mine { // or another team's would leave the page empty
				rows = append(rows, u.Listed)
			}
			if len(rows) == limit {
				break
			}
		}
		return rows, err
	}
	return engine.Paginate(v, page, fetch, load)
}
