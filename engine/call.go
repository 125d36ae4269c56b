package engine

import (
	"cmp"
	"context"
	"net/http"

	"countersign/approvals"
	"countersign/engine/api"
	"countersign/engine/ledger"
	"countersign/evidence"
)

// PassCall records a gateway's tool call, if the policy lets it run with no
// proposal. A halt stops these calls as it does grants.
func (e *Engine) PassCall(ctx context.Context, c Caller, r *api.CallRequest) (*api.Events, error) {
	args := objectOrEmpty(r.Args)
	done, err := e.write(ctx, c, api.PassCall.Roles, func(tx *ledger.Tx) error {
		run, err := ownRun(tx, c, r.Run)
		if err := cmp.Or(err, checkName("/call", r.Call), checkName("/tool", r.Tool)); err != nil {
			return err
		}
		pol, err := approvals.PolicyInForce(tx)
		if err != nil {
			return err
		}
		if action, listed := pol.Action(r.Tool); !listed || !action.PassesThrough() || e.options.Executed[r.Tool] {
			return api.Refuse(http.StatusConflict, api.CodeNeedsProposal, "the policy does not pass %s through; propose it", r.Tool)
		}
		if tx.Stream(evidence.PolicyStream).Policy.Halted != nil || e.distrusted.Load() != nil {
			return api.Refuse(http.StatusConflict, approvals.CodeHalted, "all actions are halted; try again once an administrator resumes them")
		}
		if err := checkArgs(pol, &evidence.Proposal{Action: r.Tool, Args: args}); err != nil {
			return err
		}
		return e.addEvents(tx, c, run, []api.Event{{Type: evidence.ToolCallEvent, Call: r.Call, Tool: r.Tool, Args: args}})
	})
	if err != nil {
		return nil, err
	}
	step, err := done.lastStep()
	if err != nil {
		return nil, err
	}
	return &api.Events{Events: []int{step.Number}, OverBudget: step.OverBudget, Written: done.written}, nil
}
