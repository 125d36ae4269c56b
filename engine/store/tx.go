package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
)

// A Tx is a write transaction. It holds the database's only write lock, which
// other processes respect too.
type Tx struct {
	conn     *sql.Conn
	prepared map[string]*sql.Stmt
}

// Write runs change in one transaction, and returns once that is durable. It
// does not stop half way for ctx: the caller could not tell what had happened.
func (s *Store) Write(ctx context.Context, change func(*Tx) error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.writer == nil {
		conn, err := s.db.Conn(ctx)
		if err != nil {
			return err
		}
		s.writer = &Tx{conn: conn, prepared: map[string]*sql.Stmt{}}
	}
	tx := s.writer
	err := tx.exec("BEGIN IMMEDIATE")
	if err == nil {
		err = change(tx)
	}
	if err == nil {
		err = tx.exec("COMMIT")
	}
	if err != nil {
		s.dropWriter()
	}
	return err
}

// dropWriter discards the write connection, and with it any open transaction,
// whatever state a fault has left it in.
func (s *Store) dropWriter() {
	if s.writer == nil {
		return
	}
	for _, stmt := range s.writer.prepared {
		_ = stmt.Close()
	}
	_ = s.writer.conn.Raw(func(any) error { return driver.ErrBadConn })
	s.writer = nil
}

func (tx *Tx) statement(query string) (stmt *sql.Stmt, err error) {
	if stmt = tx.prepared[query]; stmt == nil {
		if stmt, err = tx.conn.PrepareContext(context.Background(), query); err == nil {
			tx.prepared[query] = stmt
		}
	}
	return stmt, err
}

func (tx *Tx) exec(query string, args ...any) error {
	stmt, err := tx.statement(query)
	if err == nil {
		_, err = stmt.Exec(args...)
	}
	return err
}

func (tx *Tx) row(query string, args []any, into ...any) (found bool, err error) {
	stmt, err := tx.statement(query)
	if err == nil {
		err = stmt.QueryRow(args...).Scan(into...)
	}
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}
