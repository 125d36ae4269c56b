package store_test

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"countersign/engine/ledger"
	"countersign/engine/ledger/ledgertest"
	"countersign/engine/store"
	"countersign/engine/store/storetest"
	"countersign/evidence"
)

func TestScansCrossPages(t *testing.T) {
	l := ledgertest.New(t)
	loan := l.AddLoan("long", 1100)
	large := &evidence.Event{Run: loan.Run, Type: evidence.MessageEvent, Text: strings.Repeat("x", 5<<20)}
	l.Append(loan.Case, large, large, large, loan.Message())
	var inLog, inStream, besidesEvents []int64
	collect := func(into *[]int64) func(store.Row) error {
		return func(row store.Row) error { *into = append(*into, row.Index); return nil }
	}
	for _, err := range []error{
		l.Store.ScanLog(t.Context(), 0, l.Size(), collect(&inLog)),
		l.Store.ScanStream(t.Context(), loan.Case, 0, collect(&inStream)),
		l.Store.ScanBesidesEvents(t.Context(), 0, l.Size(), collect(&besidesEvents)),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	indexes, err := l.Store.Indexes(t.Context(), loan.Case, l.Size())
	if err != nil || len(inLog) != 1110 || len(inStream) != 1108 || !slices.Equal(indexes, inStream) || !slices.Equal(besidesEvents, []int64{0, 1, 2, 3, 4, 1105}) {
		t.Errorf("%d in the log, %d in the stream, %v besides events, %v", len(inLog), len(inStream), besidesEvents, err)
	}
}

func TestAnEmptyDocumentIsStored(t *testing.T) {
	l := ledgertest.New(t)
	d := store.Document{Source: evidence.NewStreamID(), Digest: evidence.OfDocument.Sum()}
	l.Must(func(tx *ledger.Tx) {
		tx.Append(d.Source, ledgertest.Host, &evidence.Version{Original: d.Digest, Text: d.Digest})
		tx.AddDocument(d)
	})
	if data, err := l.Store.Document(t.Context(), d.Source, d.Digest); err != nil || len(data) != 0 {
		t.Errorf("got %q, %v", data, err)
	}
	if shared, err := l.Store.Directory(t.Context(), store.SharedSources); err != nil || !slices.Equal(shared, []evidence.StreamID{d.Source}) {
		t.Errorf("the directory has %v, %v", shared, err)
	}
}

func TestProcessesShareTicketsCursorsAndTheSecret(t *testing.T) {
	location, ctx := storetest.Location(t), t.Context()
	stores := []*store.Store{storetest.Open(t, location), storetest.Open(t, location)}
	ticket := store.Ticket{Person: evidence.NewStreamID(), Issued: 10, Expires: 20}
	if err := stores[0].AddTicket(ctx, evidence.Digest{1}, ticket); err != nil {
		t.Fatal(err)
	}
	if _, found, err := stores[1].Ticket(ctx, evidence.Digest{1}, 20); found || err != nil {
		t.Errorf("an expired ticket: %v, %v", found, err)
	}
	var takers atomic.Int64
	var secrets [8][]byte
	var all sync.WaitGroup
	for i := range secrets {
		all.Go(func() {
			s := stores[i%2]
			got, found, err := s.TakeTicket(ctx, evidence.Digest{1}, 19)
			if found && got == ticket {
				takers.Add(1)
			}
			if err == nil {
				secrets[i], err = s.NamingSecret(ctx)
			}
			if err == nil {
				err = s.AdvanceCursor(ctx, "hook", int64(i))
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	next, _, err := stores[0].Cursor(ctx, "hook")
	if takers.Load() != 1 || next != 7 || err != nil || len(slices.CompactFunc(secrets[:], bytes.Equal)) != 1 {
		t.Errorf("%d takers, cursor at %d, secrets %q, %v", takers.Load(), next, secrets, err)
	}
}

func TestReplicasMigrateTogether(t *testing.T) {
	location := storetest.Postgres(t)
	var all sync.WaitGroup
	for range 3 {
		all.Go(func() {
			s, err := store.Open(t.Context(), location)
			if err == nil {
				err = s.Close()
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
}

func TestALaterSchemaIsRefused(t *testing.T) {
	location := ledgertest.New(t).Location
	storetest.Exec(t, location, "INSERT INTO goose_db_version (version_id, is_applied) VALUES (99999, true)")
	if _, err := store.Open(t.Context(), location); err == nil || !strings.Contains(err.Error(), "later version") {
		t.Errorf("got %v", err)
	}
}

func TestErrorsHoldNoPassword(t *testing.T) {
	for _, location := range []string{
		"postgres://u:hunter2@127.0.0.1:port/db", "postgres://u:1/hunter2@127.0.0.1/db?sslmode=no", "postgres://127.0.0.1/db?password=hunter2&sslmode=no",
	} {
		if _, err := store.Open(t.Context(), location); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v", err)
		}
	}
}
