package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
)

// ErrNotEmpty means that a copy would overwrite a log.
var ErrNotEmpty = errors.New("the destination already holds a log")

// copyBytes is about what one transaction of a copy writes.
const copyBytes = 8 << 20

// CopyTo copies a consistent snapshot of a live store into a SQLite or PostgreSQL store that is
// empty or holds an unfinished copy. The copy stays frozen as Copying, for the caller to verify.
func (s *Store) CopyTo(ctx context.Context, to *Store) error {
	if err := to.StartCopy(ctx); err != nil {
		return err
	}
	tables, err := to.tablesBesidesHead(ctx)
	if err != nil {
		return err
	}
	return s.Snapshot(ctx, func(s *Store) error {
		head, err := s.Head(ctx)
		if err != nil {
			return err
		}
		for _, name := range tables {
			if err := s.copyTable(ctx, to, name); err != nil {
				return fmt.Errorf("copy table %s: %w", name, err)
			}
		}
		head.Frozen = Copying
		return to.Write(ctx, func(tx *Tx) error { return tx.SetHead(head) })
	})
}

// StartCopy empties a store and freezes it as Copying, unless it holds a log.
func (s *Store) StartCopy(ctx context.Context) error {
	tables, err := s.tablesBesidesHead(ctx)
	if err != nil {
		return err
	}
	return s.Write(ctx, func(tx *Tx) error { return tx.startCopy(tables) })
}

func (s *Store) tablesBesidesHead(ctx context.Context) ([]string, error) {
	tables, err := s.tables(ctx)
	return slices.DeleteFunc(tables, func(name string) bool { return name == "head" }), err
}

func (tx *Tx) startCopy(tables []string) error {
	head, err := tx.Head()
	if err != nil {
		return err
	}
	used, err := tx.row("SELECT 1 FROM records LIMIT 1", nil, new(int))
	if err != nil {
		return err
	}
	if (used || head.Size > 0) && head.Frozen != Copying {
		return ErrNotEmpty
	}
	for _, name := range tables {
		if err := tx.exec(tx.dialect.empty + name); err != nil {
			return err
		}
	}
	return tx.SetHead(Head{Frozen: Copying})
}

func (s *Store) copyTable(ctx context.Context, to *Store, name string) error {
	var in *inserter
	var values []any
	size := 0
	flush := func() error {
		err := to.Write(ctx, func(tx *Tx) error { return tx.insert(in, values) })
		values, size = nil, 0
		return err
	}
	query := "SELECT * FROM " + name
	if name == "document_parts" {
		query += " WHERE " + hasDocument // a loose part may be of an erased document
	}
	err := s.each(ctx, query, nil, func(rows *sql.Rows) error {
		if in == nil {
			columns, err := rows.Columns()
			if err != nil {
				return err
			}
			in = newInserter(name, columns...)
		}
		row, err := scanValues(rows, in.columns)
		for i, value := range row {
			switch value := value.(type) {
			case []byte:
				row[i], size = present(value), size+len(value)
			case string:
				size += len(value)
			}
		}
		if values, size = append(values, row...), size+32*len(row); err != nil || size < copyBytes {
			return err
		}
		return flush()
	})
	if err != nil || len(values) == 0 {
		return err
	}
	return flush()
}
