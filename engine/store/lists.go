package store

import (
	"context"
	"database/sql"
	"math"
	"strings"

	"countersign/engine/search"
	"countersign/evidence"
)

// A Cursor is the position at which a list resumes. The zero Cursor is its start.
type Cursor struct {
	Due   int64
	Index int64
}

// A Listed is one item of a list: an object's id, or the id of a stream in the
// first bytes of one.
type Listed struct {
	ID     evidence.ID
	Cursor Cursor
	// Matches, in a list of cases, counts the proposals that meet the filter's conditions on one.
	Matches int
}

// A query gathers the conditions of a list.
type query struct {
	conditions []string
	args       []any
	// few is set if only a few streams can match. It keeps the planner from the other columns' indexes, which
	// would scan all of an agent's or a status's rows.
	few bool
}

func (q *query) where(condition string, args ...any) {
	q.conditions, q.args = append(q.conditions, condition), append(q.args, args...)
}

// matching adds conditions for the stream and the column values that are given.
func (q *query) matching(stream evidence.StreamID, columns ...[2]string) {
	if !stream.IsZero() {
		q.where("stream = ?", stream[:])
		q.few = true
	}
	equals := " = ?"
	if q.few {
		equals = " || '' = ?"
	}
	for _, column := range columns {
		if column[1] != "" {
			q.where(column[0]+equals, column[1])
		}
	}
}

// hasLine requires that a column made by lines has one of the items.
func (q *query) hasLine(column string, items []string) {
	either, args := []string{"1 = 0"}, []any{}
	for _, item := range items {
		// LIKE ignores case on SQLite, and replace does not.
		either, args = append(either, "replace("+column+", ?, '') <> "+column), append(args, lines([]string{item}))
	}
	q.where("("+strings.Join(either, " OR ")+")", args...)
}

// mayHave requires the bits of a sketch. PostgreSQL would take a plain equality to be so rare that sorting the whole
// table beats walking an index.
func (q *query) mayHave(s search.Sketch) {
	if s != (search.Sketch{}) {
		q.where("CASE WHEN (sketch_a & ?) = ? AND (sketch_b & ?) = ? THEN 1 END IS NOT NULL", s[0], s[0], s[1], s[1])
	}
}

func (q *query) newestFirst(after Cursor) string {
	if after.Index == 0 {
		after.Index = math.MaxInt64
	}
	q.where("idx < ?", after.Index)
	return "idx DESC"
}

func (q *query) condition() string { return strings.Join(q.conditions, " AND ") }

func (q *query) statement(selection, order string) string {
	return "SELECT " + selection + " WHERE " + q.condition() + " ORDER BY " + order + " LIMIT ?"
}

func (s *Store) list(ctx context.Context, selection string, q query, order string, limit int) ([]Listed, error) {
	return s.scanListed(ctx, q.statement("0, "+selection, order), append(q.args, max(limit, 0)))
}

// scanListed reads rows of matches, id, due and index.
func (s *Store) scanListed(ctx context.Context, statement string, args []any) (items []Listed, err error) {
	err = s.each(ctx, statement, args, func(rows *sql.Rows) error {
		var item Listed
		var id sql.RawBytes
		err := rows.Scan(&item.Matches, &id, &item.Cursor.Due, &item.Cursor.Index)
		copy(item.ID[:], id)
		items = append(items, item)
		return err
	})
	return items, err
}

// A ProposalFilter selects proposals. Zero members select everything.
type ProposalFilter struct {
	Case   evidence.StreamID
	Agent  string
	Action string
	Status evidence.Status
	// Search keeps those whose case has all of its words, as in a search for cases.
	Search  string
	Flagged bool
	// Administrative keeps those of built-in actions.
	Administrative bool
	// Seats, if not nil, keeps proposals that need one of these roles or people.
	Seats []string
	// OrSettled adds those of these actions, or for "*" of any, that the policy
	// settled alone, and OrUnknown those whose result is unknown.
	OrSettled []string
	OrUnknown bool
	// AssignedTo, if not nil, keeps pending proposals whose case is assigned to one of these people.
	AssignedTo []evidence.StreamID
	// NotSignedBy leaves out those that this person has decided.
	NotSignedBy evidence.StreamID
	// ByDue puts the soonest due first, in place of the newest.
	ByDue bool
}

// Proposals lists proposals.
func (s *Store) Proposals(ctx context.Context, f ProposalFilter, after Cursor, limit int) ([]Listed, error) {
	terms := search.Words(f.Search)
	if f.Search != "" && len(terms) == 0 {
		return nil, nil
	}
	if f.Flagged {
		terms = append(terms, search.Term{Field: search.Flag, Text: search.Flagged})
	}
	rarest, few, err := s.fewToSort(ctx, terms, limit)
	if err != nil {
		return nil, err
	}
	q, source := query{few: few}, "proposals"
	if few {
		source = "(SELECT DISTINCT stream AS found FROM terms WHERE term = ?) hits CROSS JOIN proposals"
		q.where("stream = found", rarest.Key())
	}
	q.mayHave(search.SketchOf(terms))
	order := f.narrow(&q, after)
	if few {
		order = "0 + " + order // or PostgreSQL may walk the index that has this order
	}
	for _, term := range terms {
		if term.OfProposal() {
			q.where(hasTerm("proposals.case_idx", "proposals.idx"), term.Key())
		} else if !few || term != rarest {
			q.where(hasTerm("proposals.case_idx", "0"), term.Key())
		}
	}
	return s.list(ctx, "id, due, idx FROM "+source, q, order, limit)
}

// narrow adds the conditions that need no terms, and returns the list's order.
func (f ProposalFilter) narrow(q *query, after Cursor) (order string) {
	q.matching(f.Case, [2]string{"agent", f.Agent}, [2]string{"action", f.Action}, [2]string{"status", string(f.Status)})
	if f.Administrative {
		q.where("case_idx = 0")
	}
	if f.Seats != nil {
		q.concerning(f)
	}
	if f.AssignedTo != nil {
		var assigned []string
		for _, person := range f.AssignedTo {
			assigned = append(assigned, assignedLine(person))
		}
		q.hasLine("seats", assigned)
	}
	if !f.NotSignedBy.IsZero() {
		q.where("signers NOT LIKE ?", "%"+f.NotSignedBy.String()+"%")
	}
	order = "due, idx"
	switch {
	case !f.ByDue:
		order = q.newestFirst(after)
	case after.Index == 0:
		q.where("(due, idx) > (?, ?)", int64(math.MinInt64), 0)
	default:
		q.where("(due, idx) > (?, ?)", after.Due, after.Index)
	}
	return order
}

// assignedLine is the line in a proposal's seats that names an assignee. No role's name begins with a tab.
func assignedLine(person evidence.StreamID) string { return "\t" + person.String() }

func (q *query) concerning(f ProposalFilter) {
	var either query
	either.hasLine("seats", f.Seats)
	for _, action := range f.OrSettled {
		either.where("seats = ? AND status <> 'shadow' AND ? IN (action, '*')", lines(nil), action)
	}
	if f.OrUnknown {
		either.where("status = ?", string(evidence.Unknown))
	}
	q.where("("+strings.Join(either.conditions, " OR ")+")", either.args...)
}

// Overdue lists proposals whose deadline has passed.
func (s *Store) Overdue(ctx context.Context, now evidence.Time, limit int) ([]Listed, error) {
	var q query
	q.where("deadline > 0 AND deadline <= ?", int64(now))
	return s.list(ctx, "id, due, idx FROM proposals", q, "deadline", limit)
}

// Runs lists runs, newest first: those of an agent and of a case, if given.
func (s *Store) Runs(
	ctx context.Context, agent string, of evidence.StreamID, after Cursor, limit int,
) ([]Listed, error) {
	var q query
	q.matching(of, [2]string{"agent", agent})
	order := q.newestFirst(after)
	return s.list(ctx, "id, 0, idx FROM runs", q, order, limit)
}

// Directory lists the streams of one kind, such as People, oldest first.
func (s *Store) Directory(ctx context.Context, kind string) ([]evidence.StreamID, error) {
	return s.streams(ctx, "SELECT stream FROM directory WHERE kind = ? ORDER BY idx", kind)
}
