package store

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

var sqliteDialect = dialect{
	open: openSQLite,
	prepare: func(ctx context.Context, db *sql.DB) (func(), error) {
		// A killed process may have left a commit that is readable but not synced. A WAL checkpoint syncs
		// it before anyone can read it.
		_, err := db.ExecContext(ctx, "PRAGMA journal_mode = WAL; PRAGMA wal_checkpoint(PASSIVE)")
		return func() {}, err
	},
	goose:  goose.DialectSQLite3,
	folder: "sqlite",
	tables: `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite\_%' ESCAPE '\'`,
	empty:  "DELETE FROM ",
	settle: "PRAGMA wal_checkpoint(PASSIVE)",
	begin:  "BEGIN IMMEDIATE",
	// A failed statement aborts our transaction anyway. Telling SQLite so avoids the statement
	// journal, a copy of each changed page kept to undo that one statement.
	bind: func(query string) string { return strings.Replace(query, "INSERT INTO", "INSERT OR ROLLBACK INTO", 1) },
	// A batch's pages must fit in the cache, or they are written twice. An insert of several rows with their
	// own rowids keeps a statement journal regardless, which would otherwise become a new temporary file each time.
	tuneWriter: "PRAGMA cache_size = -16384; PRAGMA wal_autocheckpoint = 4096; PRAGMA temp_store = MEMORY;",
	// Queries are short, and watching a context costs a goroutine for each.
	bound: func(context.Context) (context.Context, context.CancelFunc) {
		return context.Background(), func() {}
	},
	transient: transientInSQLite,
	scrub:     scrubSQLite,
}

const busyTimeout = "busy_timeout(30000)"

func openSQLite(path string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// SQLite gives its WAL the mode of the file, so this keeps both private.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close() // nothing was written
	}
	settings := url.Values{"_pragma": {
		busyTimeout,
		"page_size(8192)",              // holds records of about 1 KB with little waste
		"synchronous(FULL)",            // a commit is on disk before anyone hears of it
		"fullfsync(ON)",                // on macOS too
		"secure_delete(ON)",            // an erased body must not linger in a free page
		"journal_size_limit(67108864)", // gives back what the WAL grew to during a backup
	}}
	db, err := sql.Open("sqlite", "file:"+(&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()+"?"+settings.Encode())
	if err != nil {
		return nil, err
	}
	connections := 2*runtime.GOMAXPROCS(0) + 4
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db, nil
}

func transientInSQLite(err error) bool {
	fault, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return false
	}
	switch fault.Code() & 0xff {
	case codes.SQLITE_BUSY, codes.SQLITE_LOCKED, codes.SQLITE_FULL, codes.SQLITE_IOERR,
		codes.SQLITE_NOMEM, codes.SQLITE_CANTOPEN, codes.SQLITE_PROTOCOL:
		return true
	}
	return false
}

// emptyWriteAheadLog keeps writers waiting, so it waits only briefly for readers.
func emptyWriteAheadLog(ctx context.Context, s *Store) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer discard(conn) // along with its short timeout
	if _, err := conn.ExecContext(ctx, "PRAGMA busy_timeout(1000)"); err != nil {
		return err
	}
	var busy, frames, moved int
	err = conn.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &moved)
	if err == nil && busy != 0 {
		return errors.New("a long read keeps the write-ahead log from being emptied")
	}
	return err
}
