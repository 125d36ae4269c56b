package engine

import (
	"context"
	"net/http"

	"countersign/approvals"
	"countersign/engine/api"
	"countersign/evidence"
)

// Halted reports whether grants are halted, by an administrator or in this process.
func (e *Engine) Halted(ctx context.Context) (bool, error) {
	v := e.ledger.View(ctx)
	state := v.Stream(evidence.PolicyStream).Policy
	return state == nil || state.Halted != nil || e.distrusted.Load() != nil, v.Err()
}

// CheckGrant says why an executor must not go on with a grant that it found in
// the store, or returns nil. Like a new grant, it rests on records that verify.
func (e *Engine) CheckGrant(ctx context.Context, proposal evidence.ID) error {
	read, err := e.ReadProposal(ctx, Service("executor"), proposal.String())
	if err != nil {
		return err
	}
	halted, err := e.Halted(ctx)
	switch p := read.Proposal; {
	case err != nil:
		return err
	case halted:
		return api.Refuse(http.StatusConflict, approvals.CodeHalted, "all grants are halted")
	case !p.Status.InFlight():
		return api.Refuse(http.StatusConflict, approvals.CodeResultRecorded, "the proposal is %s", p.Status)
	case read.View.Stream(evidence.LogStream).Log.RestoredSince(p.Grant.Index):
		return api.Refuse(http.StatusConflict, approvals.CodeExpired, "the log was restored from a backup, so the grant may have been executed")
	}
	return e.verifyApproval(ctx, read.Proposal)
}
