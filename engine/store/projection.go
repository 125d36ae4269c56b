package store

import (
	"cmp"
	"slices"
	"strings"

	"countersign/engine/search"
	"countersign/evidence"
	"countersign/evidence/history"
)

// A table is a projection. Its first two columns are idx, the key, and stream.
type table struct {
	name    string
	columns string
	upsert  string
	// wholeKey is set if the key is all of the columns.
	wholeKey bool
}

func newTable(name, columns string) *table {
	columns = "idx, stream, " + columns
	names := strings.Split(columns, ", ")
	var updates []string
	for _, column := range names[1:] {
		updates = append(updates, column+" = excluded."+column)
	}
	return &table{name, columns,
		"INSERT INTO " + name + " (" + columns + ") VALUES (?" + strings.Repeat(", ?", len(names)-1) +
			") ON CONFLICT (idx) DO UPDATE SET " + strings.Join(updates, ", "), false}
}

var (
	casesTable     = newTable("cases", "name, title, subjects, attributes, opened, held, erased")
	runsTable      = newTable("runs", "id, agent")
	proposalsTable = newTable("proposals",
		"case_idx, id, agent, action, status, seats, signers, created, due, deadline, decided, "+
			"by_policy, deviation, by_person, edited, rulings, overruled, sketch_a, sketch_b")
	directoryTable = newTable("directory", "kind")

	projections = []*table{casesTable, runsTable, proposalsTable, directoryTable, termsTable, comparisonsTable}
)

// A projected is one row of a projection. Its values are int64, string or []byte.
type projected struct {
	table  *table
	values []any
}

// The kinds of stream in the directory.
const (
	People        = "person"
	Keys          = "key"
	SharedSources = "source"
	Samples       = "sample"
)

// project returns the rows that differ between two states of a stream. A row depends only on its
// own stream, so rebuilding and auditing pass an empty before. States share unchanged parts, which
// makes the comparison cheap.
func project(before, after *history.Stream) (rows []projected) {
	add := func(t *table, index int64, values ...any) {
		rows = append(rows, projected{t, arguments(append([]any{index, after.ID[:]}, values...))})
	}
	if after.Erasure != nil && after.Erasure.Content.Case == after.ID {
		add(casesTable, after.First.Index, "", "", "", "", int64(after.First.Time), number(false), number(true))
	}
	if kind := directoryKind(after); kind != "" && before.Length == 0 {
		add(directoryTable, after.First.Index, kind)
	}
	c, was := after.Case, cmp.Or(before.Case, &history.Case{})
	if c == nil {
		return rows
	}
	details := c.Name != was.Name || c.Title != was.Title || c.Due != was.Due || c.Team != was.Team ||
		c.Attributes != was.Attributes || lines(c.Subjects) != lines(was.Subjects)
	if !c.Administrative() && (details || c.Hold != was.Hold) {
		add(casesTable, after.First.Index, c.Name, c.Title, lines(c.Subjects), string(c.Attributes),
			int64(c.Opened), number(c.Hold != nil), number(false))
	}
	for _, run := range c.Runs[len(was.Runs):] {
		add(runsTable, run.Index, run.ID[:], run.Agent())
	}
	var sketch search.Sketch
	for i, p := range c.Proposals {
		reassigned := len(c.Assignments) != len(was.Assignments) && p.Status == evidence.Pending
		if details || reassigned || i >= len(was.Proposals) || p != was.Proposals[i] {
			if sketch == (search.Sketch{}) { // most records change no proposal
				sketch = search.SketchOf(search.WordsOf(&c.Case))
			}
			add(proposalsTable, p.Index, append(proposalValues(after, p), sketch[0], sketch[1])...)
		}
	}
	projectComparisons(was, c, add)
	return rows
}

func directoryKind(s *history.Stream) string {
	switch {
	case s.Person != nil:
		return People
	case s.Key != nil:
		return Keys
	case s.Source != nil && s.Source.Shared():
		return SharedSources
	case s.Sample != nil:
		return Samples
	}
	return ""
}

func proposalValues(s *history.Stream, p *history.Proposal) []any {
	c, caseIndex := s.Case, s.First.Index
	if c.Administrative() {
		caseIndex = 0
	}
	var seats, signers []string
	if person := p.Requirement.Person; !person.IsZero() {
		seats = append(seats, person.String())
	}
	for _, need := range p.Requirement.Approvals {
		seats = append(seats, evidence.RoleNames(need.Role, c.Team)...)
	}
	if role := p.EscalatedTo(); role != "" {
		seats = append(seats, evidence.RoleNames(role, c.Team)...)
	}
	if p.Status == evidence.Pending {
		for _, assignee := range c.Assignees() {
			seats = append(seats, assignedLine(assignee.Person))
		}
	}
	for _, d := range p.Decisions {
		signers = append(signers, d.Actor.Stream.String())
	}
	due := p.ExpiresAt()
	if c.Due != 0 {
		due = min(due, c.Due)
	}
	k := courseOf(c, p)
	return []any{
		caseIndex, p.ID[:], p.Agent, k.action, k.status, lines(seats), lines(signers), k.created, due, p.Deadline(),
		k.decided, k.byPolicy, k.deviation, k.byPerson, k.edited, k.rulings, k.overruled,
	}
}

// lines puts each item between line breaks, so that a query can match one whole.
func lines(items []string) string { return "\n" + strings.Join(items, "\n") + "\n" }

// Project brings the projections from one state of a stream to a later one.
func (tx *Tx) Project(before, after *history.Stream) error {
	if after.Erasure != before.Erasure {
		if err := tx.retally(after.ID, func() error { return tx.deleteProjections(after.ID) }); err != nil {
			return err
		}
	}
	rows := project(before, after)
	var err error
	if slices.ContainsFunc(rows, func(row projected) bool { return row.table == comparisonsTable }) {
		err = tx.retally(after.ID, func() error { return tx.upsert(rows) })
	} else {
		err = tx.upsert(rows)
	}
	if err != nil {
		return err
	}
	if err := tx.projectRollups(before, after); err != nil {
		return err
	}
	return tx.projectTerms(before, after)
}

func (tx *Tx) deleteProjections(stream evidence.StreamID) error {
	for _, t := range projections {
		if err := tx.exec("DELETE FROM "+t.name+" WHERE stream = ?", stream[:]); err != nil {
			return err
		}
	}
	return nil
}
