// Package trial measures agents and the policy against people: before enforcement, by comparing shadow proposals
// with real decisions, and after it, by spot checks of what the policy approves alone.
package trial

import (
	"context"

	"countersign/approvals"
	"countersign/engine"
	"countersign/engine/api"
	"countersign/engine/input"
	"countersign/engine/ledger"
	"countersign/evidence"
)

// A Service runs the package's commands and queries. It is safe for concurrent use.
type Service struct {
	core  *engine.Core
	draws draws
}

// New returns the service of a log.
func New(core *engine.Core) *Service { return &Service{core: core} }

// ReportOutcome records what people really decided in a case, before or after the agent's shadow proposal.
func (svc *Service) ReportOutcome(ctx context.Context, c engine.Caller, r *api.OutcomeRequest) (*api.Written, error) {
	return svc.core.WriteOnly(ctx, c, api.ReportOutcome.Roles, func(tx *ledger.Tx) error {
		s, err := svc.core.FindCase(tx.View, c, r.Case)
		if err != nil {
			return err
		}
		if s.Case == nil {
			return engine.Erased()
		}
		if !c.HasIn(tx, evidence.RoleSource, s.Case.Team) { // it may see the case in another role
			return api.NotFound("case", r.Case)
		}
		o := &evidence.Outcome{
			Action: r.Action, Taken: r.Taken == nil || *r.Taken, Args: input.Present(r.Args),
			Proposal: input.ID(r.Proposal), DecidedBy: r.DecidedBy, Note: r.Note,
		}
		if r.Proposal != "" && o.Proposal.IsZero() {
			return input.Invalid("/proposal", "is not the id of a proposal")
		}
		if err := input.FirstProblem(
			input.CheckName("/action", r.Action), input.CheckObject("/args", input.ObjectOrEmpty(r.Args)),
			input.CheckLine("/decided_by", r.DecidedBy), input.CheckNote("/note", r.Note),
		); err != nil {
			return err
		}
		pol, err := approvals.PolicyInForce(tx)
		if err != nil {
			return err
		}
		if action, listed := pol.Action(r.Action); listed {
			o.Group = action.Group
		}
		if err := approvals.CheckOutcome(pol, s.Case, c.Actor, o); err != nil {
			return err
		}
		if err := checkSpelling(pol, s.Case, o); err != nil {
			return err
		}
		tx.Append(s.ID, c.Actor, o, evidence.PolicyStream)
		return nil
	})
}
