package engine

import (
	"slices"

	"countersign/approvals"
	"countersign/evidence"
	"countersign/evidence/history"
)

// SeesCase reports whether the caller may look at a case.
func (c Caller) SeesCase(w history.World, s *history.Stream) bool {
	switch {
	case s.Case == nil:
		return s.Erasure != nil && s.Erasure.Content.Case == s.ID && c.has(w, evidence.RoleAuditor)
	case c.has(w, evidence.RoleAuditor):
		return true
	case c.Kind == evidence.ByPerson:
		person := w.Stream(c.Stream).Person
		return slices.ContainsFunc(s.Case.Proposals, func(p *history.Proposal) bool { return concerns(w, s.Case, p, person) })
	}
	return s.Case.Name != "" && (c.has(w, evidence.RoleSource) || c.has(w, evidence.RoleAgent) && s.Case.OpenTo(c.Name))
}

// concerns reports whether a person has, or had, a part in a proposal.
func concerns(w history.World, c *history.Case, p *history.Proposal, person *history.Person) bool {
	needed := func(need evidence.Need) bool { return person.HasRole(need.Role) }
	if slices.ContainsFunc(p.Requirement.Approvals, needed) || p.Requirement.Person == person.Stream || p.Actor.Stream == person.Stream {
		return true
	}
	// An administrator runs the service, and sees no applicant's file unless a result needs reconciling.
	if person.HasRole(evidence.RoleAdmin) && (c.Name == "" || p.Status == evidence.Unknown) {
		return true
	}
	// What the policy settled alone concerns those who could have been asked.
	if pol, err := approvals.PolicyInForce(w); err == nil && p.Requirement.Status != evidence.Pending {
		action, listed := pol.Action(p.Action)
		return listed && slices.ContainsFunc(action.Roles(), person.HasRole)
	}
	return false
}

// seesProposal reports whether the caller may look at a proposal.
func (c Caller) seesProposal(w history.World, p *history.Proposal) bool {
	if c.Kind == evidence.ByPerson {
		return c.SeesCase(w, w.Stream(p.ID.Stream()))
	}
	return c.has(w, evidence.RoleAuditor) || p.Agent == c.Name
}

// seesRun reports whether the caller may look at a run and its answers.
func (c Caller) seesRun(w history.World, run *history.Run) bool {
	if c.Kind == evidence.ByPerson {
		return c.SeesCase(w, w.Stream(run.ID.Stream()))
	}
	return c.seesEveryRun(w) || run.Agent() == c.Name
}

func (c Caller) seesEveryRun(w history.World) bool {
	return c.has(w, evidence.RoleAuditor) || c.has(w, evidence.RoleEvaluator)
}

// seesSource reports whether a key may know of a source.
func (c Caller) seesSource(w history.World, s *history.Source) bool {
	if c.has(w, evidence.RoleAuditor) || c.has(w, evidence.RoleSource) || s.Supplier() == c.Name {
		return true
	}
	return s.Access.Allows(c.Name) && (s.Shared() || c.SeesCase(w, w.Stream(s.Current().Case)))
}
