package engine

import (
	"context"
	"slices"

	"countersign/approvals"
	"countersign/engine/api"
	"countersign/engine/ledger"
	"countersign/engine/store"
	"countersign/evidence"
	"countersign/evidence/history"
)

// A Reading is a proposal with its case, and the view that they are from.
type Reading struct {
	View     *ledger.View
	Case     *history.Case
	Proposal *history.Proposal
}

// ReadProposal returns a proposal that the caller may see. If it has lapsed,
// that is recorded first, so its status is true.
func (e *Engine) ReadProposal(ctx context.Context, c Caller, id string) (*Reading, error) {
	v, err := e.query(ctx, c, anyone)
	if err != nil {
		return nil, err
	}
	return e.reading(v, c, id)
}

func (e *Engine) reading(v *ledger.View, c Caller, id string) (*Reading, error) {
	matter, _, err := findProposal(v, c, id)
	if err != nil {
		return nil, missing(v, "proposal", id)
	}
	if v, err = e.settled(v, matter.Stream); err != nil {
		return nil, err
	}
	matter, p, err := findProposal(v, c, id)
	if err != nil {
		return nil, missing(v, "proposal", id)
	}
	return &Reading{v, matter, p}, v.Err()
}

// GetProposal returns a proposal, once it has changed or the wait is over.
func (e *Engine) GetProposal(ctx context.Context, c Caller, r *api.ProposalQuery) (reply *api.Proposal, err error) {
	err = e.await(ctx, r.Wait, idOf(r.ID).Stream(), func(last bool) (bool, error) {
		read, err := e.ReadProposal(ctx, c, r.ID)
		if err != nil {
			return false, err
		}
		p := read.Proposal
		if changed := r.After == nil && p.Status != evidence.Pending || r.After != nil && p.Revision > *r.After; !changed && !last {
			return false, nil
		}
		reply = e.proposalReply(read.View, c, read.Case, p)
		return true, read.View.Err()
	})
	return reply, err
}

// Inbox lists the proposals that a filter selects among those that the caller
// may see. A filter that names no Seats gets those that concern a person.
func (e *Engine) Inbox(ctx context.Context, c Caller, filter store.ProposalFilter, page api.Page) (*api.List[Reading], error) {
	v, err := e.query(ctx, c, anyone)
	if err != nil {
		return nil, err
	}
	if everything := c.has(v, evidence.RoleAuditor); c.Kind == evidence.ByKey && !everything {
		filter.Agent = c.Name
	} else if !everything && filter.Seats == nil {
		widen(&filter, v, v.Stream(c.Stream).Person)
	}
	fetch := func(after store.Cursor, limit int) ([]store.Listed, error) {
		return e.store.Proposals(ctx, filter, after, limit)
	}
	return list(v, page, fetch, func(id evidence.ID) (Reading, bool) {
		read, err := e.reading(v, c, id.String())
		if err != nil || filter.Status != "" && read.Proposal.Status != filter.Status {
			return Reading{}, false
		}
		return *read, true
	})
}

// widen has a filter select the proposals that concern a person.
func widen(f *store.ProposalFilter, w history.World, person *history.Person) {
	f.Seats, f.OrUnknown = SeatsOf(person), person.HasRole(evidence.RoleAdmin)
	if pol, err := approvals.PolicyInForce(w); err == nil {
		for _, action := range pol.Actions() {
			if slices.ContainsFunc(action.Roles(), person.HasRole) {
				f.OrSettled = append(f.OrSettled, action.Name)
			}
		}
	}
}

// SeatsOf returns the Seats of a filter for the proposals that need a person.
func SeatsOf(p *history.Person) []string { return append(p.AllRoles(), p.Stream.String()) }

// ListProposals lists proposals, newest first.
func (e *Engine) ListProposals(ctx context.Context, c Caller, r *api.ProposalFilter) (*api.List[api.Proposal], error) {
	if err := checkLine("action and status", r.Action+string(r.Status)); err != nil {
		return nil, err
	}
	found, err := e.Inbox(ctx, c, store.ProposalFilter{Case: e.caseFilter(r.Case), Action: r.Action, Status: r.Status}, r.Page)
	if err != nil {
		return nil, err
	}
	reply := &api.List[api.Proposal]{Items: make([]api.Proposal, len(found.Items)), Next: found.Next}
	for i, read := range found.Items {
		reply.Items[i] = *e.proposalReply(read.View, c, read.Case, read.Proposal)
	}
	return reply, nil
}
