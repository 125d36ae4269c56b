// Package store holds all of Countersign's SQL: the log, its projections, and
// the operational tables.
package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the driver

	"countersign/migrations"
)

// A Store is one database. Reads run in parallel, and writes one at a time on a
// connection of their own.
type Store struct {
	db    *sql.DB
	reads sync.Map // query text to *sql.Stmt

	writing sync.Mutex
	writer  *Tx // nil until the first write, and after a failed one
}

// Open opens the SQLite file at path, creating and migrating it as needed.
func Open(ctx context.Context, path string) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// SQLite gives its WAL the mode of the file, so this keeps both private.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close() // nothing was written
	}
	settings := url.Values{"_pragma": {
		"busy_timeout(30000)",
		"page_size(8192)",   // holds records of about 1 KB with little waste
		"synchronous(FULL)", // a commit is on disk before anyone hears of it
		"secure_delete(ON)", // an erased body must not linger in a free page
	}}
	db, err := sql.Open("sqlite", "file:"+(&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()+"?"+settings.Encode())
	if err != nil {
		return nil, err
	}
	connections := 2*runtime.GOMAXPROCS(0) + 4
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	s := &Store{db: db}
	if err := s.migrate(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), db.Close())
	}
	return s, nil
}

func (s *Store) migrate(ctx context.Context) error {
	if _, err := s.db.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	files, err := fs.Sub(migrations.Files, "sqlite")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, s.db, files)
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	current, known, err := provider.GetVersions(ctx)
	if err == nil && current > known {
		return fmt.Errorf("the store has schema %d, from a later version of Countersign than this one (%d)", current, known)
	}
	return err
}

// Close waits for the write in progress, and closes the database.
func (s *Store) Close() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.dropWriter()
	return s.db.Close()
}

// NamingSecret returns the secret under which names become stream ids. The
// first call makes it.
func (s *Store) NamingSecret(ctx context.Context) (secret []byte, err error) {
	found, err := s.row(ctx, "SELECT secret FROM naming", nil, &secret)
	if err != nil || found {
		return secret, err
	}
	err = s.Write(ctx, func(tx *Tx) error {
		return tx.exec("INSERT INTO naming SELECT 1, ? FROM head WHERE size = 0", []byte(rand.Text()))
	})
	if found, _ = s.row(ctx, "SELECT secret FROM naming", nil, &secret); err == nil && !found {
		err = errors.New("the store has lost its naming secret: restore it from a backup")
	}
	return secret, err
}

// each runs a query and calls visit for each row. Visit must not use the store:
// it holds one of the few connections.
func (s *Store) each(ctx context.Context, query string, args []any, visit func(*sql.Rows) error) error {
	prepared, ok := s.reads.Load(query)
	if !ok {
		stmt, err := s.db.PrepareContext(ctx, query)
		if err != nil {
			return err
		}
		if prepared, ok = s.reads.LoadOrStore(query, stmt); ok {
			_ = stmt.Close() // another goroutine was first
		}
	}
	// Queries are short, and watching a context costs a goroutine for each.
	rows, err := prepared.(*sql.Stmt).QueryContext(context.WithoutCancel(ctx), args...)
	if err != nil {
		return err
	}
	for err == nil && rows.Next() {
		err = visit(rows)
	}
	return errors.Join(err, rows.Err(), rows.Close(), ctx.Err())
}

// row scans a query's only row, if it has one.
func (s *Store) row(ctx context.Context, query string, args []any, into ...any) (found bool, err error) {
	err = s.each(ctx, query, args, func(rows *sql.Rows) error {
		found = true
		return rows.Scan(into...)
	})
	return found, err
}

// fixed scans a BLOB into an array.
type fixed []byte

func (f fixed) Scan(value any) error {
	data, ok := value.([]byte)
	if !ok || len(data) != len(f) {
		return fmt.Errorf("a stored id or digest does not have %d bytes", len(f))
	}
	copy(f, data)
	return nil
}
