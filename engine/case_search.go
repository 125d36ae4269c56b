package engine

import (
	"context"
	"errors"
	"slices"

	"countersign/engine/api"
	"countersign/engine/ledger"
	"countersign/engine/search"
	"countersign/engine/store"
	"countersign/evidence"
	"countersign/evidence/history"
)

// A caseFinder walks the cases that a filter selects, among those that a caller may see.
type caseFinder struct {
	*Engine
	caller    Caller
	wanted    criteria
	filter    store.CaseFilter
	retention Retention
	// keep, if set, decides what the index cannot.
	keep func(history.World, *history.Stream) bool
}

var (
	erasedTerm = search.Term{Field: search.Flag, Text: search.Erased}
	heldTerm   = search.Term{Field: search.Flag, Text: search.Held}
)

// search admits a caller, and reads their filter.
func (e *Engine) search(ctx context.Context, c Caller, roles []string, filter *api.CaseFilter) (*ledger.View, *caseFinder, error) {
	v, err := e.query(ctx, c, roles)
	if err != nil {
		return nil, nil, err
	}
	wanted, err := readFilter(filter)
	if err != nil {
		return nil, nil, err
	}
	f, err := e.newCaseFinder(v, c, wanted)
	return v, f, err
}

func (e *Engine) newCaseFinder(v *ledger.View, c Caller, wanted criteria) (f *caseFinder, err error) {
	f = &caseFinder{Engine: e, caller: c, wanted: wanted}
	if f.retention, err = RetentionOf(v); err != nil {
		return nil, err
	}
	if wanted.retentionOver {
		f.keep = func(_ history.World, s *history.Stream) bool { return f.retention.Over(s.Case, v.Now) }
		if last := f.retention.lastDue(v.Now); wanted.to == 0 || last < wanted.to {
			wanted.to = last
		}
	}
	if f.filter, err = e.indexesOf(v.Context(), wanted.period); err != nil {
		return nil, err
	}
	if f.filter.Terms = slices.Clone(wanted.terms); wanted.retentionOver {
		f.filter.Without = []search.Term{erasedTerm, heldTerm}
	}
	if c.has(v, evidence.RoleAuditor) {
		return f, nil
	}
	return f, f.narrow(v)
}

// narrow keeps a caller who is no auditor to their own cases, and to the
// conditions whose answers they could also read.
func (f *caseFinder) narrow(v *ledger.View) error {
	c, wanted := f.caller, f.wanted
	if wanted.retentionOver || slices.Contains(wanted.terms, heldTerm) || c.Kind == evidence.ByKey && slices.ContainsFunc(wanted.terms, search.Term.OfProposal) {
		return c.admit(v, []string{evidence.RoleAuditor})
	}
	f.keep = c.SeesCase
	if c.Kind == evidence.ByPerson {
		f.filter.Seats = SeatsOf(v.Stream(c.Stream).Person)
	} else if !c.has(v, evidence.RoleSource) {
		f.filter.Terms = append(f.filter.Terms, search.Term{Field: search.OpenTo, Text: c.Name})
	}
	return nil
}

// fetch returns limit cases, or all that are left.
func (f *caseFinder) fetch(ctx context.Context, after store.Cursor, limit int) (found []store.Listed, err error) {
	for {
		rows, err := f.store.Cases(ctx, f.filter, after, limit)
		v := f.ledger.View(ctx) // a new one, since a view holds on to every state
		for _, row := range rows {
			if f.keep == nil || f.keep(v, v.Stream(row.ID.Stream())) {
				found = append(found, row)
			}
		}
		if err = errors.Join(err, v.Err()); err != nil || len(rows) < limit || len(found) >= limit {
			return found[:min(len(found), limit)], err
		}
		after = rows[limit-1].Cursor
	}
}

const finderPage = 1000

// all returns every case, newest first, or refuses if there are more than limit.
func (f *caseFinder) all(ctx context.Context, limit int) (cases []evidence.StreamID, err error) {
	for after := (store.Cursor{}); ; {
		rows, err := f.fetch(ctx, after, finderPage)
		for _, row := range rows {
			cases, after = append(cases, row.ID.Stream()), row.Cursor
		}
		if len(cases) > limit {
			return nil, api.TooLarge("", "the filter selects more than %d cases; narrow it, such as by date", limit)
		}
		if err != nil || len(rows) < finderPage {
			return cases, err
		}
	}
}

// ListCases searches the cases that the caller may see.
func (e *Engine) ListCases(ctx context.Context, c Caller, r *api.CaseSearch) (*api.List[api.CaseSummary], error) {
	v, f, err := e.search(ctx, c, anyone, &r.CaseFilter)
	if err != nil {
		return nil, err
	}
	fetch := func(after store.Cursor, limit int) ([]store.Listed, error) { return f.fetch(ctx, after, limit) }
	return list(v, r.Page, fetch, func(id evidence.ID) (api.CaseSummary, bool) {
		s := v.Stream(id.Stream())
		return summarize(v, c, s, f.retention), c.SeesCase(v, s)
	})
}

// ListSelection lists the cases that a sample drew, or a filter selects, a page at a time.
func (e *Engine) ListSelection(ctx context.Context, c Caller, r *api.Selection, page api.Page) (*api.List[api.CaseSummary], error) {
	if r.Sample == "" {
		return e.ListCases(ctx, c, &api.CaseSearch{CaseFilter: r.CaseFilter, Page: page})
	}
	chosen, err := e.choose(ctx, c, r, api.MaxArchive)
	if err != nil {
		return nil, err
	}
	v := e.ledger.View(ctx)
	return list(v, page, pagesOf(chosen.cases), func(id evidence.ID) (api.CaseSummary, bool) {
		return summarize(v, c, v.Stream(id.Stream()), chosen.retention), true
	})
}

// CountCases counts the cases that a filter selects, as far as a limit.
func (e *Engine) CountCases(ctx context.Context, c Caller, filter *api.CaseFilter, limit int) (int, error) {
	_, f, err := e.search(ctx, c, anyone, filter)
	if err != nil {
		return 0, err
	}
	rows, err := f.fetch(ctx, store.Cursor{}, limit)
	return len(rows), err
}

// pagesOf fetches from a list that is in memory, and grows only at its end.
func pagesOf(streams []evidence.StreamID) func(store.Cursor, int) ([]store.Listed, error) {
	return func(after store.Cursor, limit int) (rows []store.Listed, _ error) {
		for i := max(0, after.Index); i < int64(len(streams)) && len(rows) < limit; i++ {
			rows = append(rows, store.Listed{ID: streams[i].NewID(), Cursor: store.Cursor{Index: i + 1}})
		}
		return rows, nil
	}
}

// A choice is the cases of a selection.
type choice struct {
	cases     []evidence.StreamID
	retention Retention
}

// choose returns the cases of a selection, to an auditor.
func (e *Engine) choose(ctx context.Context, c Caller, r *api.Selection, limit int) (*choice, error) {
	v, f, err := e.search(ctx, c, []string{evidence.RoleAuditor}, &r.CaseFilter)
	if err != nil {
		return nil, err
	}
	if r.Sample == "" {
		cases, err := f.all(ctx, limit)
		return &choice{cases, f.retention}, err
	}
	if !f.wanted.selectsAll() {
		return nil, invalid("sample", "stands in place of a filter; give one or the other")
	}
	sample, err := findSample(v, r.Sample)
	if err != nil {
		return nil, err
	}
	return &choice{sample.Sample.Content.Drawn, f.retention}, nil
}

func summarize(v *ledger.View, c Caller, s *history.Stream, retention Retention) api.CaseSummary {
	summary := api.CaseSummary{ID: s.ID.String(), Stream: s.ID.String(), Opened: s.First.Time}
	matter, auditor := s.Case, c.has(v, evidence.RoleAuditor)
	if matter == nil {
		if s.Erasure != nil {
			summary.Erased = s.Erasure.Time
		}
		return summary
	}
	summary.ID, summary.Title, summary.Subjects, summary.Attributes = matter.Name, matter.Title, matter.Subjects, matter.Attributes
	if hold := matter.Hold; hold != nil && auditor {
		summary.Hold = &api.Hold{Reason: hold.Content.Reason, By: hold.Actor.Name, Time: hold.Time}
	}
	if auditor {
		summary.RetainUntil = retention.Until(matter)
	}
	for _, p := range matter.Proposals {
		if c.Kind == evidence.ByPerson || c.seesProposal(v, p) {
			summary.Proposals = append(summary.Proposals, summarizeProposal(matter, p, c.Kind == evidence.ByPerson || auditor))
		}
	}
	return summary
}

// summarizeProposal leaves who decided, and how they ruled, to those who oversee.
func summarizeProposal(matter *history.Case, p *history.Proposal, oversees bool) api.ProposalSummary {
	summary := api.ProposalSummary{
		ID: p.ID.String(), Action: p.Action, Title: p.Requirement.Title, Args: p.Args, Status: p.Status, Agent: p.Agent, Updated: p.Updated,
	}
	if oversees {
		summary.Flags = search.FlagsOf(matter, p)
		for _, d := range p.Decisions {
			summary.Approvers = append(summary.Approvers, d.Actor.Name)
		}
	}
	return summary
}
