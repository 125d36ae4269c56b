package engine

import (
	"cmp"
	"context"

	"countersign/approvals"
	"countersign/engine/api"
	"countersign/engine/ledger"
	"countersign/evidence"
	"countersign/evidence/history"
)

// AddResult records what happened under a grant: for whoever took it, or for a
// person who reconciles a proposal whose result is unknown.
func (e *Engine) AddResult(ctx context.Context, c Caller, r *api.ResultRequest) (*api.Result, error) {
	done, err := e.write(ctx, c, anyone, func(tx *ledger.Tx) error {
		matter, p, err := findGrant(tx, c, r.Grant)
		if err := cmp.Or(err, checkJSON("/output", r.Output), checkObject("/args", present(r.Args))); err != nil {
			return err
		}
		if r.Status != evidence.Succeeded && r.Status != evidence.Failed {
			return invalid("/status", `must be "succeeded" or "failed"`)
		}
		result := &evidence.Result{
			ID: matter.Stream.NewID(), Grant: p.Grant.Content.ID, Status: r.Status, Output: r.Output, Args: present(r.Args),
			Deviation: approvals.Deviates(p, present(r.Args)), Observed: c.has(tx, evidence.RoleGateway),
		}
		if err := approvals.CheckResult(tx, p, c.Actor, result, tx.Now); err != nil {
			return err
		}
		tx.Append(matter.Stream, c.Actor, result)
		settle(tx, matter.Stream)
		return nil
	})
	if err != nil {
		return nil, err
	}
	record, result := lastOf[evidence.Result](done)
	reply := resultReply(result, record.Time)
	reply.Written = done.written
	return reply, nil
}

func findGrant(w history.World, c Caller, id string) (*history.Case, *history.Proposal, error) {
	if matter := w.Stream(idOf(id).Stream()).Case; matter != nil {
		if p := matter.ProposalOfGrant(idOf(id)); p != nil && c.seesProposal(w, p) {
			return matter, p, nil
		}
	}
	return nil, nil, api.NotFound("grant", id).At("/grant")
}

// MarkUnknown records that an executor cannot tell what happened under its grant.
func (e *Engine) MarkUnknown(ctx context.Context, executor Caller, grant, reason string) error {
	_, err := e.write(ctx, executor, anyone, func(tx *ledger.Tx) error {
		matter, p, err := findGrant(tx, executor, grant)
		if err != nil || p.Status == evidence.Unknown {
			return err
		}
		return end(tx, executor, matter, p, &evidence.End{Proposal: p.ID, Status: evidence.Unknown, Reason: reason})
	})
	return err
}
