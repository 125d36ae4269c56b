package verify

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"countersign/approvals"
	"countersign/evidence"
	"countersign/evidence/history"
)

// checkGate checks the records of a proposal's life.
func (v *verifier) checkGate(c *history.Case, r *evidence.Record) {
	switch content := r.Content.(type) {
	case *evidence.Proposal:
		v.check(Approval, r, func() error { return v.checkProposal(c, r, content) })
	case *evidence.Decision:
		v.report.Signers[r.Index] = v.world.Stream(content.Statement.Person).Person
		v.check(Approval, r, func() error { return v.checkDecision(c, r, content) })
	case *evidence.End:
		v.check(Approval, r, func() error { return approvals.CheckEnd(v.world, c, c.Proposal(content.Proposal), content, r.Time) })
	case *evidence.Grant:
		v.checkGrant(c, r, content)
	case *evidence.Result:
		v.check(Execution, r, func() error {
			p := c.ProposalOfGrant(content.Grant)
			if p == nil {
				return errors.New("it belongs to no grant of this case")
			}
			return approvals.CheckResult(v.world, p, r.Actor, content, r.Time)
		})
	}
}

func (v *verifier) checkProposal(c *history.Case, r *evidence.Record, p *evidence.Proposal) error {
	pol, err := approvals.PolicyInForce(v.world)
	if err != nil {
		return fmt.Errorf("the policy cannot be read: %w", err)
	}
	want := *p
	approvals.Complete(v.world, pol, c, &want)
	is, should := p.Requirement, want.Requirement
	if want.Flagged != p.Flagged || !approvals.SameDemands(is, should) ||
		is.Rule != should.Rule || is.Expires != should.Expires || is.ExecuteWithin != should.ExecuteWithin {
		return errors.New("its requirement is not what the policy gives")
	}
	return cmp.Or(approvals.CheckProposal(v.world, pol, c, r.Actor, p), reliesOn(r, approvals.Dependencies(c, p)...))
}

func (v *verifier) checkDecision(c *history.Case, r *evidence.Record, d *evidence.Decision) error {
	if err := approvals.CheckSignature(v.world, d); err != nil {
		return err
	}
	p := c.Proposal(d.Proposal)
	status, err := approvals.Decide(v.world, c, p, &d.Statement, r.Time)
	switch {
	case err != nil:
		return err
	case !v.wasHead(d.Statement.Head) || r.Actor.Stream != d.Statement.Person:
		return errors.New("it was signed over another history of the case, or by another person")
	case status != d.Status:
		return fmt.Errorf("it leaves the proposal %s, and says %s", status, d.Status)
	}
	return reliesOn(r, approvals.Dependencies(c, p.Proposal)...)
}

// checkGrant splits the grant rule's refusals between the two checks: whether
// the approval still held, and whether this is its one execution.
func (v *verifier) checkGrant(c *history.Case, r *evidence.Record, g *evidence.Grant) {
	p := c.Proposal(g.Proposal)
	v.check(Execution, r, func() error {
		want, err := approvals.Grant(v.world, c, p, evidence.Terms{Action: g.Action, Args: g.Args}, r.Time)
		if refusal, ok := errors.AsType[*approvals.Violation](err); ok && (refusal.Code == approvals.CodeStale || refusal.Code == approvals.CodeExpired) {
			v.check(Approval, r, func() error { return err })
			return nil
		}
		switch {
		case err != nil:
			return err
		case *want != *g:
			return errors.New("its id or arguments do not come from the pin")
		case r.Actor.Kind != evidence.ByService && (r.Actor.Kind != evidence.ByKey || r.Actor.Name != p.Agent):
			return errors.New("it went to neither the proposal's agent nor the service")
		}
		return reliesOn(r, approvals.Dependencies(c, p.Proposal)...)
	})
}

// checkAuthority traces each addition of power to a built-in action, and the
// first ones to what the user trusts.
func (v *verifier) checkAuthority(r *evidence.Record) {
	if approvals.NeedsAuthority(r) {
		v.check(Approval, r, func() error { return approvals.CheckAuthority(v.world, r) })
		return
	}
	switch content := r.Content.(type) {
	case *evidence.Policy:
		if pinned := v.trust.FirstPolicy; pinned != (evidence.Digest{}) && pinned != evidence.OfPolicy.Sum([]byte(content.Text)) {
			v.report.fail(Approval, "%s: the first policy is not the trusted one", describe(r))
		}
	case *evidence.Activation:
		v.check(Approval, r, func() error { return v.checkInvited(r, content) })
	}
}

func (v *verifier) checkInvited(r *evidence.Record, a *evidence.Activation) error {
	invitation := v.world.Stream(evidence.LogStream).Log.Invitation()
	passkeys := v.world.Stream(r.Stream).Person.Passkeys
	if invitation == nil || invitation.Person != r.Stream || len(passkeys) != 1 || passkeys[0].Activated != 0 {
		return errors.New("no open invitation is for this passkey")
	}
	if len(v.trust.FirstAdmins) > 0 && !slices.Contains(v.trust.FirstAdmins, a.Passkey) {
		return fmt.Errorf("passkey %s became an administrator's by invitation, and is not one of the trusted first administrators", a.Passkey)
	}
	return nil
}
