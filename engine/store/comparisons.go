package store

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"countersign/approvals/agreement"
	"countersign/evidence"
	"countersign/evidence/history"
)

var comparisonsTable = newTable("comparisons", "id, likeness, "+alike)

// projectComparisons adds the rows of comparisonsTable that differ between two states of a case.
func projectComparisons(was, c *history.Case, add func(t *table, index int64, values ...any)) {
	if len(c.Proposals) == len(was.Proposals) && len(c.Outcomes) == len(was.Outcomes) &&
		len(c.SpotChecks) == len(was.SpotChecks) {
		return
	}
	stored := map[evidence.ID]agreement.Result{}
	for _, found := range agreement.InCase(was) {
		stored[found.Proposal.ID] = found.Result
	}
	for _, found := range agreement.InCase(c) {
		p, would := found.Proposal, ""
		if p.Requirement.Would != nil {
			would = string(p.Requirement.Would.Status)
		}
		if stored[p.ID] != found.Result {
			values := []any{p.Action, p.Requirement.Rule, p.Agent, found.Version, would, string(found.Result)}
			add(comparisonsTable, p.Index, append([]any{p.ID[:], ofLikeness.Sum(evidence.Encode(values))}, values...)...)
		}
	}
}

// A ComparisonFilter selects the comparisons of the proposals in a span.
type ComparisonFilter struct {
	Span
	Action string
	Shadow bool // those of shadow proposals, or else spot checks
}

// narrow adds the conditions besides the span.
func (f ComparisonFilter) narrow(q *query) {
	q.matching(evidence.StreamID{}, [2]string{"action", f.Action})
	q.where("result <> ?", string(agreement.Replaced))
	if f.Shadow {
		q.where("would <> ''")
	} else {
		q.where("would = ''")
	}
}

// Disagreements lists the proposals on which people decided otherwise, newest first.
func (s *Store) Disagreements(ctx context.Context, f ComparisonFilter, after Cursor, limit int) ([]Listed, error) {
	var q query
	f.narrow(&q)
	q.where("idx >= ? AND idx < ?", f.From, f.end())
	q.where("result IN ('disagreed', 'other_terms')") // as the index comparisons_differing spells it
	order := q.newestFirst(after)
	return s.list(ctx, "id, 0, idx FROM comparisons", q, order, limit)
}

// An Unchecked is a proposal that the policy approved alone, and that has no spot check.
type Unchecked struct {
	Listed
	Action string
	Live   bool // it may yet be granted, so it cannot be checked yet
}

// ScanUnchecked visits those with from <= index < to, oldest first. Visit must not use the store.
func (s *Store) ScanUnchecked(ctx context.Context, from, to int64, visit func(Unchecked)) error {
	return s.scanUnchecked(ctx, "idx >= ? AND idx < ?", []any{from, to}, visit)
}

// UncheckedAmong is ScanUnchecked for the proposals with these indexes, which must be sorted.
func (s *Store) UncheckedAmong(ctx context.Context, indexes []int64, visit func(Unchecked)) error {
	const batch = 64
	for some := range slices.Chunk(indexes, batch) {
		args := make([]any, batch) // so that one prepared statement serves
		for i, index := range some {
			args[i] = index
		}
		if err := s.scanUnchecked(ctx, "idx IN (?"+strings.Repeat(", ?", batch-1)+")", args, visit); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) scanUnchecked(ctx context.Context, condition string, args []any, visit func(Unchecked)) error {
	query := "SELECT id, idx, action, status = 'approved' FROM proposals WHERE " + condition + ` AND by_policy > 0
		AND NOT EXISTS (SELECT 1 FROM comparisons WHERE comparisons.idx = proposals.idx) ORDER BY idx`
	return s.each(ctx, query, args, func(rows *sql.Rows) error {
		var u Unchecked
		var id sql.RawBytes
		err := rows.Scan(&id, &u.Cursor.Index, &u.Action, &u.Live)
		copy(u.ID[:], id)
		visit(u)
		return err
	})
}
