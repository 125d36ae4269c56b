package engine

import (
	"context"
	"strconv"
	"time"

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

// MaxWait is the longest that one request waits. A longer wait is cut to it.
const MaxWait = 5 * time.Minute

func parseWait(text string) (time.Duration, error) {
	if _, err := strconv.Atoi(text); err == nil || text == "" {
		text = "0" + text + "s"
	}
	wait, err := time.ParseDuration(text)
	if err != nil || wait < 0 {
		return 0, invalid("wait", "must be a duration, such as 30s")
	}
	return min(wait, MaxWait), nil
}

// GetProposal returns a proposal, once it has changed or the wait is over.
func (e *Engine) GetProposal(ctx context.Context, c Caller, r *api.ProposalQuery) (*api.Proposal, error) {
	wait, err := parseWait(r.Wait)
	if err != nil {
		return nil, err
	}
	waiting, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	for {
		grown, stop := e.Watch(idOf(r.ID).Stream())
		read, err := e.ReadProposal(ctx, c, r.ID)
		if err != nil {
			stop()
			return nil, err
		}
		p := read.Proposal
		changed := r.After == nil && p.Status != evidence.Pending || r.After != nil && p.Revision > *r.After
		if changed || waiting.Err() != nil || e.isDraining() {
			stop()
			return e.proposalReply(read.View, c, read.Case, p), read.View.Err()
		}
		select {
		case <-grown: // Maintain records what time alone changes, which ends the wait too
		case <-waiting.Done():
		case <-e.draining:
		}
		stop()
	}
}

// Drain ends every wait, now and from now on, so that the service can stop.
func (e *Engine) Drain() { e.drain() }

// Draining is closed once Drain has been called.
func (e *Engine) Draining() <-chan struct{} { return e.draining }

func (e *Engine) isDraining() bool {
	select {
	case <-e.draining:
		return true
	default:
		return false
	}
}

// Inbox lists the proposals that a filter selects among those that the caller
// may see. For a person who is no auditor, those need one of their roles.
func (e *Engine) Inbox(ctx context.Context, c Caller, filter store.ProposalFilter, page api.Page) (*api.List[Reading], error) {
	v, err := e.query(ctx, c, anyone)
	if err != nil {
		return nil, err
	}
	if everything := c.has(v, evidence.RoleAuditor); c.Kind == evidence.ByKey && !everything {
		filter.Agent = c.Name
	} else if !everything && filter.Seats == nil {
		filter.Seats = SeatsOf(v.Stream(c.Stream).Person)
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
