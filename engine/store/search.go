package store

import (
	"cmp"
	"context"
	"math"
	"slices"

	"countersign/engine/search"
	"countersign/evidence"
)

// A Span is the log indexes with From <= index < To. A To of zero leaves it open.
type Span struct{ From, To int64 }

func (s Span) end() int64 { return cmp.Or(s.To, math.MaxInt64) }

// Has reports whether a log index is in the span.
func (s Span) Has(index int64) bool { return s.From <= index && index < s.end() }

// A CaseFilter selects cases. Zero members select everything.
type CaseFilter struct {
	// Terms must all hold, and those of a proposal must hold of the same one.
	Terms []search.Term
	// Opened bounds the case's first record, and Proposed the proposal that has the terms.
	Opened, Proposed Span
	// Without leaves out the cases that have any of these.
	Without []search.Term
	// Seats, if not nil, keeps cases with a proposal that needs one of these roles or people.
	Seats []string
}

// Cases lists cases, newest first. It scans the index entries of the rarest term and looks up the
// other terms, so its cost does not grow with the number of cases.
func (s *Store) Cases(ctx context.Context, f CaseFilter, after Cursor, limit int) ([]Listed, error) {
	// A case is older than its proposals.
	opened := Span{f.Opened.From, min(f.Opened.end(), f.Proposed.end(), cmp.Or(after.Index, math.MaxInt64))}
	rarest, err := s.rarest(ctx, f.Terms, opened)
	if err != nil {
		return nil, err
	}
	matches, matchArgs := f.matchingProposals()
	q := query{args: slices.Clone(matchArgs)}
	q.where("c.idx < ? AND c.idx >= ?", opened.To, opened.From)
	source, count := "cases c", "0"
	if len(f.Terms) > 0 {
		source = "terms c"
		q.where("c.term = ?", rarest.term.Key())
	}
	if rarest.term.OfProposal() { // spares the lookups below
		q.where("c.part >= ? AND c.part < ?", f.Proposed.From, f.Proposed.end())
	}
	if matches != "" {
		count = "(SELECT count(*) " + matches + ")"
		q.where("(SELECT 1 "+matches+" LIMIT 1) = 1", matchArgs...)
	}
	f.narrow(&q, rarest.term)
	// Several proposals of one case may have the rarest term. Dropping the duplicates shortens a page, but paging
	// continues.
	statement := q.statement(count+", c.stream, 0, c.idx FROM "+source, "c.idx DESC")
	var found []Listed
	for len(found) < limit {
		page, err := s.scanListed(ctx, statement, append(slices.Clone(q.args), limit))
		if found = slices.Compact(append(found, page...)); err != nil || len(page) < limit {
			return found[:min(len(found), limit)], err
		}
		q.args[len(matchArgs)] = page[limit-1].Cursor.Index
	}
	return found[:limit], nil
}

// hasTerm is a condition on a case, whose part is 0, or on one of its proposals. It is a scalar subquery because
// neither planner turns that into a join, which might start from a common term.
func hasTerm(caseIndex, part string) string {
	return "(SELECT 1 FROM terms t WHERE t.term = ? AND t.idx = " + caseIndex + " AND t.part = " + part + ") IS NOT NULL"
}

// matchingProposals returns the FROM and WHERE clauses for those proposals of the case c that the filter asks for.
// They are empty if it asks nothing of a proposal.
func (f CaseFilter) matchingProposals() (clauses string, args []any) {
	var q query
	for _, term := range f.Terms {
		switch {
		case !term.OfProposal():
		case q.args == nil:
			q.where("m.term = ? AND m.idx = c.idx AND m.part >= ? AND m.part < ?",
				term.Key(), f.Proposed.From, f.Proposed.end())
		default:
			q.where(hasTerm("m.idx", "m.part"), term.Key())
		}
	}
	if q.args == nil {
		return "", nil
	}
	return "FROM terms m WHERE " + q.condition(), q.args
}

// narrow adds the conditions on the case c itself, which is known to have one term.
func (f CaseFilter) narrow(q *query, known search.Term) {
	for _, term := range f.Terms {
		if term != known && !term.OfProposal() {
			q.where(hasTerm("c.idx", "0"), term.Key())
		}
	}
	for _, term := range f.Without {
		q.where("NOT ("+hasTerm("c.idx", "0")+")", term.Key())
	}
	if f.Seats != nil {
		var seats query
		seats.hasLine("seats", f.Seats)
		q.where("(SELECT 1 FROM proposals p WHERE p.stream = c.stream AND "+seats.condition()+" LIMIT 1) = 1",
			seats.args...)
	}
}

// densityProbe is how many of a term's entries are sampled to estimate its frequency.
const densityProbe = 256

// A density describes a term's latest entries: how many were found, and the cases that they reach from and to.
type density struct {
	term                    search.Term
	entries, oldest, newest int64
}

func (s *Store) probe(ctx context.Context, term search.Term, in Span, limit int64) (density, error) {
	const query = `SELECT count(*), coalesce(min(idx), 0), coalesce(max(idx), 0) FROM
		(SELECT idx FROM terms WHERE term = ? AND idx >= ? AND idx < ? ORDER BY idx DESC LIMIT ?) latest`
	d := density{term: term}
	_, err := s.row(ctx, query, []any{term.Key(), in.From, in.end(), limit}, &d.entries, &d.oldest, &d.newest)
	return d, err
}

// rarest finds the most selective term among some cases: the one whose latest entries are fewest or reach
// furthest back.
func (s *Store) rarest(ctx context.Context, terms []search.Term, in Span) (rarest density, err error) {
	for i, term := range terms {
		d, err := s.probe(ctx, term, in, densityProbe)
		if err != nil {
			return rarest, err
		}
		if i == 0 || cmp.Or(cmp.Compare(d.entries, rarest.entries), cmp.Compare(d.oldest, rarest.oldest)) < 0 {
			rarest = d
		}
	}
	return rarest, nil
}

// maxSorted bounds the cases that a list of proposals sorts for one page.
const maxSorted = 2048

// fewToSort returns the rarest term, and whether sorting the proposals of all its cases is cheaper than walking a
// list's own index until a page of them has turned up.
func (s *Store) fewToSort(ctx context.Context, terms []search.Term, page int) (_ search.Term, few bool, err error) {
	rarest, err := s.rarest(ctx, terms, Span{})
	// A walk tests a word against each row's sketch, at a small part of the cost of a lookup.
	if err != nil || rarest.entries < densityProbe || rarest.term.Field == search.Word {
		return rarest.term, len(terms) > 0 && rarest.entries < densityProbe, err
	}
	all, err := s.probe(ctx, search.AnyProposal, Span{}, densityProbe)
	walk := min(int64(page)*(all.newest-rarest.oldest)/max(1, all.newest-all.oldest), maxSorted)
	if err != nil || walk <= densityProbe {
		return rarest.term, false, err
	}
	rarest, err = s.probe(ctx, rarest.term, Span{}, walk)
	return rarest.term, rarest.entries < walk, err
}

// IndexAt returns the index of the first record at or after a time, or the size
// of the log. Log time never decreases, so this needs no index.
func (s *Store) IndexAt(ctx context.Context, at evidence.Time) (int64, error) {
	head, err := s.Head(ctx)
	if err != nil || head.LogTime < at {
		return head.Size, err
	}
	low, high := int64(0), head.Size
	for low < high {
		middle := low + (high-low)/2
		var header []byte
		if _, err := s.row(ctx, "SELECT header FROM records WHERE idx = ?", []any{middle}, &header); err != nil {
			return 0, err
		}
		r, err := evidence.ParseRecord(header, nil)
		if err != nil {
			return 0, err
		}
		if r.Time < at {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low, nil
}

// Samples lists samples, newest first.
func (s *Store) Samples(ctx context.Context, after Cursor, limit int) ([]Listed, error) {
	var q query
	q.where("kind = ?", Samples)
	order := q.newestFirst(after)
	return s.list(ctx, "stream, 0, idx FROM directory", q, order, limit)
}
