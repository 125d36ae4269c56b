package engine

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"time"

	"countersign/approvals"
	"countersign/approvals/policy"
	"countersign/engine/ledger"
	"countersign/engine/store"
	"countersign/evidence"
	"countersign/evidence/history"
)

// PolicyImpact compares a policy with the one in force, for an administrator or an auditor.
func (e *Engine) PolicyImpact(ctx context.Context, c Caller, text string, bounds ImpactBounds) (*Impact, error) {
	v, err := e.query(ctx, c, []string{evidence.RoleAdmin, evidence.RoleAuditor})
	if err != nil {
		return nil, err
	}
	return e.impact(v, c, text, bounds)
}

// ProposedImpact is PolicyImpact for whoever may see a proposal to change the policy.
func (e *Engine) ProposedImpact(ctx context.Context, c Caller, proposal string, bounds ImpactBounds) (*Impact, error) {
	read, err := e.ReadProposal(ctx, c, proposal)
	if err != nil {
		return nil, err
	}
	text := proposedPolicy(read.Proposal)
	if text == nil {
		return nil, invalid("the proposal", "does not change the policy")
	}
	return e.impact(read.View, c, *text, bounds)
}

func proposedPolicy(p *history.Proposal) *string {
	if p.Action != policy.ActionPolicySet {
		return nil
	}
	args, _ := approvals.ParseBuiltInArgs(p.Args) // none if they cannot be read
	return args.Policy
}

// A comparer holds two policies side by side.
type comparer struct {
	engine        *Engine
	caller        Caller
	text          string
	before, after *policy.Policy
	bounds        ImpactBounds
}

func (e *Engine) impact(v *ledger.View, c Caller, text string, bounds ImpactBounds) (*Impact, error) {
	after, mistakes := policy.Parse(text) // a draft does not belong in ParsePolicy's memory
	before, policyErr := approvals.PolicyInForce(v)
	people, err := e.people(v)
	if err := cmp.Or(v.Err(), policyProblem(mistakes), policyErr, err); err != nil {
		return nil, err
	}
	impact := &Impact{LocksOut: !approvals.CanMeet(after, people)}
	for _, role := range after.Roles() {
		if !slices.ContainsFunc(people, func(p *history.Person) bool { return p.CanSign() && p.HasRole(role) }) {
			impact.Unheld = append(impact.Unheld, role)
		}
	}
	k := comparer{e, c, text, before, after, bounds}
	if err := k.compare(v.Context(), &impact.Open, evidence.Approved, evidence.Pending); err != nil {
		return nil, err
	}
	return impact, k.compare(v.Context(), &impact.Past, "")
}

// compare goes through the proposals with each status, newest first. No status
// stands for those that are past.
func (k comparer) compare(ctx context.Context, into *Comparison, statuses ...evidence.Status) error {
	defer func() {
		rank := map[bool]int{true: 1}
		slices.SortStableFunc(into.Shifts, func(a, b *Shift) int { return cmp.Or(rank[b.Looser]-rank[a.Looser], b.Count-a.Count) })
	}()
	start := time.Now()
	for _, status := range statuses {
		for after, more := (store.Cursor{}), true; more; {
			rows, err := k.engine.store.Proposals(ctx, store.ProposalFilter{Status: status}, after, sweepPage)
			if err != nil {
				return err
			}
			for _, row := range rows {
				if into.Compared >= k.bounds.Proposals || time.Since(start) >= k.bounds.Time {
					return nil
				}
				if err := k.add(k.engine.ledger.View(ctx), into, row.ID, status.Live()); err != nil {
					return err
				}
				after = row.Cursor
			}
			more = len(rows) == sweepPage
		}
	}
	into.Complete = true
	return nil
}

func (k comparer) add(v *ledger.View, into *Comparison, id evidence.ID, open bool) (err error) {
	stream := v.Stream(id.Stream())
	matter, p, _ := findProposal(v, Service("impact"), id.String())
	if p == nil || p.Status.Live() != open || !open && matter.Name == "" {
		return v.Err()
	}
	if text := proposedPolicy(p); text != nil && *text == k.text {
		return nil // it is this very change
	}
	before, after := p.Requirement, approvals.Require(k.after, matter, p.Proposal)
	differs := !approvals.SameDemands(before, after)
	if !open {
		if matter, err = k.engine.caseBefore(v, matter, p); err != nil {
			return err
		}
		before, after = replayed(v, k.before, matter, p), replayed(v, k.after, matter, p)
		differs = before.Status != after.Status || !slices.Equal(seatsOf(before), seatsOf(after))
	}
	into.Compared, into.Oldest = into.Compared+1, min(cmp.Or(into.Oldest, p.Time), p.Time)
	if !differs {
		return v.Err()
	}
	shift := into.shift(p.Action, before, after)
	into.Differ, shift.Count = into.Differ+1, shift.Count+1
	if len(shift.Examples) < k.bounds.Examples {
		example := Example{Proposal: p.ID, Created: p.Time, Status: p.Status}
		if k.caller.SeesCase(v, stream) {
			example.Case = matter.Name
		}
		shift.Examples = append(shift.Examples, example)
	}
	return v.Err()
}

// replayed is what a policy would have required of a past proposal.
func replayed(w history.World, pol *policy.Policy, then *history.Case, p *history.Proposal) evidence.Requirement {
	if reflect.DeepEqual(approvals.ClaimRules(pol, p.Action), p.Requirement.Claims) {
		return approvals.Require(pol, then, p.Proposal)
	}
	again := *p.Proposal // other rules for claims may flag others
	approvals.Complete(w, pol, then, &again)
	return again.Requirement
}

// caseBefore returns a case with the attributes and results that it had when a proposal was made.
func (e *Engine) caseBefore(v *ledger.View, matter *history.Case, p *history.Proposal) (*history.Case, error) {
	then := *matter
	then.Proposals = slices.DeleteFunc(slices.Clone(matter.Proposals), func(other *history.Proposal) bool {
		return other.Result == nil || other.Result.Index > p.Index
	})
	if matter.Described < p.Index {
		return &then, nil
	}
	return &then, e.store.ScanStream(v.Context(), matter.Stream, 0, func(row store.Row) error {
		if row.Index > p.Index || row.Kind != then.Kind() {
			return nil
		}
		r, err := row.Parse()
		if err != nil {
			return err
		}
		if details, ok := r.Content.(*evidence.Case); ok {
			then.Case = *details
		}
		return nil
	})
}
