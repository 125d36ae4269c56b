package store_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"countersign/engine/audit"
	"countersign/engine/ledger"
	"countersign/engine/ledger/ledgertest"
	"countersign/engine/store"
	"countersign/engine/store/storetest"
	"countersign/evidence"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func text(t testing.TB, db *sql.DB, query string) (result string) {
	t.Helper()
	must(t, db.QueryRow(query).Scan(&result))
	return result
}

// schemaOf describes all that an operator or a migration could tell about the tables.
func schemaOf(t *testing.T, db *sql.DB) string {
	return text(t, db, `SELECT string_agg(line, E'\n' ORDER BY line) FROM (
		SELECT concat_ws(' ', relname, relkind, relowner::regrole, reloptions, pg_get_indexdef(oid),
			(SELECT array_agg(item::text ORDER BY item::text) FROM unnest(relacl) item WHERE item::text LIKE '=%'),
			(SELECT array_agg((attname, atttypid, attnotnull, atthasdef, attstattarget) ORDER BY attnum)
				FROM pg_attribute WHERE attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped)) line
			FROM pg_class WHERE relnamespace = 'public'::regnamespace
		UNION SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = 'public'::regnamespace
		UNION SELECT proname FROM pg_proc WHERE pronamespace = 'public'::regnamespace) lines`)
}

func TestScrubbingPostgres(t *testing.T) {
	db := storetest.NewDatabase(t)
	l := ledgertest.NewAt(t, db.Location)
	erase := func(marker string) (index int64) {
		l.Erase(l.AddLoan(marker, 2))
		head, err := l.Store.Head(t.Context())
		must(t, err)
		return head.Size - 1
	}
	admin := func(statements string) {
		_, err := db.Admin.Exec(statements)
		must(t, err)
	}
	const copied = "SELECT EXISTS (SELECT FROM pg_index WHERE indrelid = to_regclass('scrub_copy'))"
	kept := l.AddLoan("kept", 3)

	t.Run("keeps the schema and the operator's settings", func(t *testing.T) {
		admin(`GRANT SELECT ON cases TO PUBLIC; ALTER TABLE records SET (fillfactor = 90);
			CREATE INDEX operators_own ON cases (opened)`)
		storetest.Exec(t, db.Location, "ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO PUBLIC")
		before, erasure := schemaOf(t, db.Admin), erase("zqxfirstxqz")
		if files := db.FilesWith("zqxfirstxqz"); !slices.Contains(files, "records") {
			t.Fatalf("before the scrub, the marker is in %v", files)
		}
		must(t, l.Store.Scrub(t.Context(), erasure))
		if files := db.FilesWith("zqxfirstxqz"); len(files) > 0 {
			t.Errorf("the marker is still in %v", files)
		}
		if after := schemaOf(t, db.Admin); after != before {
			t.Errorf("the schema was\n%s\nand is\n%s", before, after)
		}
	})

	t.Run("clears the parts of a large document", func(t *testing.T) {
		d := store.Document{Source: evidence.NewStreamID(), Data: append(make([]byte, store.PartBytes), "zqxpartxqz"...)}
		l.Must(func(tx *ledger.Tx) {
			tx.Append(d.Source, ledgertest.Host, &evidence.Version{})
			tx.AddDocument(d)
		})
		erasure := l.Append(d.Source, &evidence.Erasure{}).Last().Index
		if files := db.FilesWith("zqxpartxqz"); !slices.Contains(files, "document_parts") {
			t.Fatalf("before the scrub, the marker is in %v", files)
		}
		must(t, l.Store.Scrub(t.Context(), erasure))
		if files := db.FilesWith("zqxpartxqz"); len(files) > 0 {
			t.Errorf("the marker is still in %v", files)
		}
	})

	t.Run("waits for a snapshot, while writes go on and a crash does no harm", func(t *testing.T) {
		erasure, ended := erase("zqxsecondxqz"), make(chan error, 1)
		must(t, l.Store.Snapshot(t.Context(), func(reading *store.Store) error {
			_, err := reading.Head(t.Context()) // takes the snapshot, and touches no table that is rewritten
			must(t, err)
			crashing, crash := context.WithCancel(t.Context())
			go func() { ended <- l.Store.Scrub(crashing, erasure) }()
			for len(ended) == 0 && text(t, db.Admin, copied) == "false" {
				time.Sleep(5 * time.Millisecond)
			}
			l.AddLoan("during", 1)
			crash()
			if <-ended == nil {
				t.Error("the scrub replaced a table under a snapshot")
			}
			l.AddLoan("after the crash", 1)
			cases, err := reading.Cases(t.Context(), store.CaseFilter{}, store.Cursor{}, 9)
			if len(cases) != 3 {
				t.Errorf("the snapshot has %d cases", len(cases))
			}
			return err
		}))
		must(t, l.Store.Scrub(t.Context(), erasure))
		if files := db.FilesWith("zqxsecondxqz"); len(files) > 0 {
			t.Errorf("the marker is still in %v", files)
		}
	})

	t.Run("loses no write of another replica", func(t *testing.T) {
		erasure, ended, other := erase("third"), make(chan error, 2), l.Replica()
		for _, s := range []*store.Store{l.Store, other.Store} {
			go func() { ended <- s.Scrub(t.Context(), erasure) }()
		}
		for i := 0; len(ended) < 2; i++ {
			if loan := other.AddLoan(fmt.Sprint("loan-", i), 1); i%3 == 0 {
				other.Erase(loan)
			}
			other.Append(kept.Case, kept.Message())
		}
		must(t, errors.Join(<-ended, <-ended))
		report, err := audit.Run(t.Context(), l.Store, audit.Options{})
		must(t, err)
		must(t, report.Err())
	})

	t.Run("undoes no migration that ran meanwhile", func(t *testing.T) {
		erasure, ended := erase("migrated"), make(chan error, 1)
		must(t, l.Store.Snapshot(t.Context(), func(*store.Store) error { // holds the first table's swap off
			go func() { ended <- l.Store.Scrub(t.Context(), erasure) }()
			for len(ended) == 0 && text(t, db.Admin, copied) == "false" {
				time.Sleep(5 * time.Millisecond)
			}
			admin("ALTER TABLE rollups ADD CONSTRAINT migrated CHECK (day >= 0)")
			return nil
		}))
		if err := <-ended; err == nil || !strings.Contains(err.Error(), "altered") {
			t.Errorf("got %v", err)
		}
		must(t, l.Store.Scrub(t.Context(), erasure))
		if !strings.Contains(schemaOf(t, db.Admin), "migratedCHECK") {
			t.Error("the migration was undone")
		}
	})

	t.Run("drops nothing of the operator's", func(t *testing.T) {
		admin("CREATE VIEW report AS SELECT opened FROM cases")
		before, erasure := schemaOf(t, db.Admin), erase("fourth")
		if err := l.Store.Scrub(t.Context(), erasure); err == nil || !strings.Contains(err.Error(), "view report") {
			t.Errorf("got %v", err)
		}
		if done, _ := l.Store.ScrubbedBelow(t.Context()); done > erasure || schemaOf(t, db.Admin) != before {
			t.Error("the failed scrub counts as done, or left something behind")
		}
	})
}

// BenchmarkScrubPostgres reports the longest that an append takes, before a scrub and during it.
func BenchmarkScrubPostgres(b *testing.B) {
	db := storetest.NewDatabase(b)
	l := ledgertest.NewAt(b, db.Location)
	loan := l.AddLoan("kept", 0)
	storetest.Exec(b, db.Location, `
		INSERT INTO records SELECT -n, sha256(int8send(n / 20)), n, 'event', '', sha512(int8send(n)),
			convert_to(repeat(md5(n::text), 25), 'UTF8') FROM generate_series(1, 200000) n;
		INSERT INTO documents SELECT int8send(n), '', data FROM generate_series(1, 300) n,
			(SELECT string_agg(sha512(int8send(i)), '') data FROM generate_series(1, 16384) i) megabyte;
		ANALYZE records, documents`)
	longestAppend := func(while func() bool) (longest time.Duration) {
		for while() {
			began := time.Now()
			l.Append(loan.Case, loan.Message())
			longest = max(longest, time.Since(began))
		}
		return longest
	}
	start := time.Now()
	before := longestAppend(func() bool { return time.Since(start) < 5*time.Second })
	var during time.Duration
	for b.Loop() {
		ended := make(chan error, 1)
		go func() { ended <- l.Store.Scrub(b.Context(), math.MaxInt64) }()
		during = max(during, longestAppend(func() bool { return len(ended) == 0 }))
		must(b, <-ended)
	}
	b.ReportMetric(float64(before.Milliseconds()), "ms-before")
	b.ReportMetric(float64(during.Milliseconds()), "ms-during")
	b.Log(text(b, db.Admin, "SELECT pg_size_pretty(pg_database_size(current_database()))"))
}
