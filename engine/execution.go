package engine

import (
	"context"
	"net/http"

	"countersign/approvals"
	"countersign/engine/api"
	"countersign/evidence"
)

// CheckGrant says why an executor must not go on with a grant that it found in
// the store, or returns nil. Like a new grant, it rests on records that verify.
func (e *Engine) CheckGrant(ctx context.Context, proposal evidence.ID) error {
	read, err := e.ReadProposal(ctx, Service("executor"), proposal.String())
	if err != nil {
		return err
	}
	switch p := read.Proposal; {
	case e.Halted(ctx):
		return api.Refuse(http.StatusConflict, approvals.CodeHalted, "all grants are halted")
	case !p.Status.InFlight():
		return api.Refuse(http.StatusConflict, approvals.CodeResultRecorded, "the proposal is %s", p.Status)
	case read.View.Stream(evidence.LogStream).Log.RestoredSince(p.Grant.Index):
		return api.Refuse(http.StatusConflict, approvals.CodeExpired, "the log was restored from a backup, so the grant may have been executed")
	}
	return e.verifyApproval(ctx, read.Proposal)
}
