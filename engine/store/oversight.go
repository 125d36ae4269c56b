package store

import (
	"context"
	"database/sql"

	"countersign/evidence"
)

// A Course is how one proposal went, with nothing personal in it.
type Course struct {
	Status                   evidence.Status
	Created, Decided, Edited evidence.Time // the last two are zero if it did not happen
	ByPerson                 bool          // its terms are a person's edit
	ByPolicy, Deviation      bool
	Rulings, Overruled       int
}

// ScanCourses visits the proposals of cases with from <= index < to: those for
// one action, if given. Visit must not use the store.
func (s *Store) ScanCourses(ctx context.Context, from, to int64, action string, visit func(Course)) error {
	const query = `SELECT status, created, decided, edited, by_person, by_policy, deviation, rulings, overruled
		FROM proposals WHERE idx >= ? AND idx < ? AND agent <> '' AND ? IN (action, '')`
	return s.each(ctx, query, []any{from, to, action}, func(rows *sql.Rows) error {
		var c Course
		err := rows.Scan(&c.Status, &c.Created, &c.Decided, &c.Edited, &c.ByPerson, &c.ByPolicy, &c.Deviation, &c.Rulings, &c.Overruled)
		visit(c)
		return err
	})
}
