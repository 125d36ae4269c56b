package store

import (
	"context"
	"database/sql"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"countersign/evidence/history"
)

// ProjectionRows are rows of any of the projections.
type ProjectionRows []projected

// Add adds the rows that a stream's state gives.
func (p *ProjectionRows) Add(state *history.Stream) {
	terms, _ := projectTerms(&history.Stream{}, state)
	*p = append(append(*p, project(&history.Stream{}, state)...), terms...)
}

// ProjectionsIn returns the rows that are stored for a range.
func (s *Store) ProjectionsIn(ctx context.Context, r StreamRange) (stored ProjectionRows, err error) {
	for _, t := range projections {
		where, args := r.where()
		err := s.each(ctx, "SELECT "+t.columns+" FROM "+t.name+where, args, func(rows *sql.Rows) error {
			values, err := scanValues(rows, strings.Count(t.columns, ",")+1)
			stored = append(stored, projected{t, values})
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("projection %s: %w", t.name, err)
		}
	}
	return stored, nil
}

func scanValues(rows *sql.Rows, columns int) ([]any, error) {
	values, into := make([]any, columns), make([]any, columns)
	for i := range values {
		into[i] = &values[i]
	}
	return values, rows.Scan(into...)
}

// Differences says how stored rows differ from these. It quotes no content.
func (p ProjectionRows) Differences(stored ProjectionRows) (differences []string) {
	type key struct {
		table *table
		index string
	}
	keyOf := func(row projected) key {
		if row.table.wholeKey {
			return key{row.table, fmt.Sprint(row.values[0], row.values[2:])}
		}
		return key{row.table, fmt.Sprint(row.values[0])}
	}
	differs := func(k key, how string) {
		differences = append(differences, fmt.Sprintf("projection %s: row %s %s", k.table.name, k.index, how))
	}
	wanted := make(map[key][]any, len(p))
	for _, row := range p {
		wanted[keyOf(row)] = row.values
	}
	for _, row := range stored {
		k := keyOf(row)
		want := wanted[k]
		if delete(wanted, k); want == nil {
			differs(k, "is not in the log")
		}
		for i, value := range want {
			if !reflect.DeepEqual(value, row.values[i]) {
				differs(k, "does not have the log's "+strings.Split(k.table.columns, ", ")[i])
				break
			}
		}
	}
	for k := range wanted {
		differs(k, "is missing")
	}
	slices.Sort(differences)
	return differences
}

// ReplaceProjections makes these the only rows of a range.
func (tx *Tx) ReplaceProjections(r StreamRange, rows ProjectionRows) error {
	for _, t := range projections {
		where, args := r.where()
		if err := tx.exec("DELETE FROM "+t.name+where, args...); err != nil {
			return err
		}
	}
	return tx.upsert(rows)
}

func (tx *Tx) upsert(rows []projected) error {
	for _, row := range rows {
		if err := tx.exec(row.table.upsert, row.values...); err != nil {
			return err
		}
	}
	return nil
}
