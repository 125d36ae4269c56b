package audit_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"countersign/engine/audit"
	"countersign/engine/ledger"
	"countersign/engine/ledger/ledgertest"
	"countersign/engine/store"
	"countersign/engine/store/storetest"
	"countersign/evidence"
	"countersign/evidence/history"
)

// sample holds loans at indexes 1 to 7 and 8 to 14, an erased one at 15 to 23, a
// key at 24 and a rotation at 25.
func sample(t *testing.T) *ledgertest.Log {
	l := ledgertest.New(t)
	l.AddLoan("first", 2)
	l.AddLoan("second\x00", 2)
	l.Erase(l.AddLoan("erased", 2))
	l.Append(evidence.NewStreamID(), &evidence.Key{Name: "agent"})
	l.Rotate()
	return l
}

type auditFunc func(context.Context, *store.Store, audit.Options) (*audit.Report, error)

func faults(t *testing.T, run auditFunc, l *ledgertest.Log, o audit.Options) string {
	t.Helper()
	report, err := run(t.Context(), l.Store, o)
	if err != nil {
		t.Fatal(err)
	}
	if failed := errors.Is(report.Err(), audit.ErrFailed); failed != (len(report.Faults) > 0) {
		t.Errorf("the verdict %v does not go with %q", report.Err(), report.Faults)
	}
	return strings.Join(report.Faults, "\n")
}

func TestASoundStorePasses(t *testing.T) {
	l := sample(t)
	for i := range 3 {
		l.AddLoan(fmt.Sprint(i), 1500)
	}
	var done, total int64
	report, err := audit.Run(t.Context(), l.Store, audit.Options{Progress: func(d, all int64) { done, total = d, all }})
	if err != nil || report.Err() != nil || report.Records != 4541 || report.Streams != 14 || report.Documents != 5 || done != total || done == 0 {
		t.Errorf("got %+v, %v, after %d of %d", report, err, done, total)
	}
	// These are the hashes that one piece of the tree takes from another.
	for _, index := range []int64{2047, 2048, 4095} {
		row, _ := l.Store.Row(t.Context(), index)
		flip := func() {
			row.Hashes[len(row.Hashes)-1] ^= 1
			storetest.Exec(t, l.Location, "UPDATE records SET hashes = $1 WHERE idx = $2", row.Hashes, index)
		}
		flip()
		if got := faults(t, audit.Run, l, audit.Options{}); strings.Count(got, fmt.Sprintf("record %d: its header and", index)) != 1 {
			t.Errorf("record %d: got %s", index, got)
		}
		flip()
	}
}

func TestEditsToTheLogAreFoundAndNotRebuiltOver(t *testing.T) {
	const copyOf = "INSERT INTO records SELECT %s, kind, hashes, header, body FROM records WHERE idx = 7"
	for edit, want := range map[string]string{
		"DELETE FROM records WHERE idx = 5":  "record 5: it is missing",
		"DELETE FROM records WHERE idx = 25": "checkpoint",
		"DELETE FROM records":                "no key",
		"DELETE FROM head":                   "head of the log is missing",
		"DROP TABLE documents":               "documents",

		"UPDATE records SET idx = -idx WHERE idx IN (5, 6); UPDATE records SET idx = 11 + idx WHERE idx < 0": "record 5",
		"UPDATE records SET body = (SELECT body FROM records WHERE idx = 6) WHERE idx = 5":                   "record 5: it was altered",
		"UPDATE records SET body = NULL WHERE idx = 5":                                                       "record 5: its body is missing",
		"UPDATE records SET body = NULL WHERE idx = 7":                                                       "record 7: its body is missing",
		"UPDATE records SET body = NULL WHERE idx = 22":                                                      "record 15: its body is missing",
		"UPDATE records SET kind = 'event' WHERE idx = 7":                                                    "record 7: it is not filed",
		"UPDATE records SET position = 99 WHERE idx = 7":                                                     "record 7: it is not filed",
		"UPDATE records SET stream = header WHERE idx = 7":                                                   "does not have 16 bytes",
		"UPDATE head SET size = 4000000000000":                                                               "head has size",
		"UPDATE head SET log_time = log_time + 1":                                                            "time of record 25",
		fmt.Sprintf(copyOf, "900, stream, position + 1"):                                                     "signed tree from 0 to 25",
		fmt.Sprintf(copyOf, "-1, stream, position + 1"):                                                      "signed tree from 0 to 25",

		"DELETE FROM documents":              "is missing",
		"UPDATE documents SET data = digest": "was altered",
		"INSERT INTO documents SELECT stream, (SELECT digest FROM documents LIMIT 1), header FROM records WHERE idx = 16": "no record names it",
	} {
		t.Run(edit, func(t *testing.T) {
			l := sample(t)
			l.Close()
			for statement := range strings.SplitSeq(edit, ";") {
				storetest.Exec(t, l.Location, statement)
			}
			for _, run := range []auditFunc{audit.Run, audit.Rebuild} {
				if got := faults(t, run, l, audit.Options{}); !strings.Contains(got, want) {
					t.Errorf("want %q, got %q", want, got)
				}
			}
			if cases, err := l.Store.Cases(t.Context(), store.CaseFilter{}, store.Cursor{}, 9); len(cases) != 3 {
				t.Errorf("the rebuild left %d cases, %v", len(cases), err)
			}
		})
	}
}

func TestAnyChangedBitIsFound(t *testing.T) {
	l, random := sample(t), rand.New(rand.NewPCG(1, 2))
	for index := range l.Size() {
		row, err := l.Store.Row(t.Context(), index)
		if err != nil {
			t.Fatal(err)
		}
		columns := []string{"stream", "hashes", "header", "body"}
		for i, value := range [][]byte{row.Stream[:], row.Hashes, row.Header, row.Body} {
			if len(value) == 0 {
				continue
			}
			at, bit := random.IntN(len(value)), byte(1)<<random.IntN(8)
			for _, sound := range []bool{false, true} {
				value[at] ^= bit
				storetest.Exec(t, l.Location, "UPDATE records SET "+columns[i]+" = $1 WHERE idx = $2", value, index)
				if !sound && faults(t, audit.Run, l, audit.Options{}) == "" {
					t.Errorf("byte %d of the %s of record %d went unnoticed", at, columns[i], index)
				}
			}
		}
	}
	if got := faults(t, audit.Run, l, audit.Options{}); got != "" {
		t.Errorf("with every bit put back: %s", got)
	}
}

func TestEditsToProjectionsAreFoundAndRebuilt(t *testing.T) {
	l := sample(t)
	for edit, want := range map[string]string{
		"UPDATE proposals SET status = 'approved' WHERE idx = 7":                     "proposals: row 7 does not have the log's status",
		"UPDATE cases SET title = 'x' WHERE idx = 8":                                 "cases: row 8 does not have the log's title",
		"UPDATE cases SET erased = 0":                                                "cases: row 15",
		"UPDATE runs SET stream = id":                                                "runs: row 4",
		"UPDATE runs SET idx = 99 WHERE idx = 4":                                     "runs: row 4 is missing",
		"UPDATE terms SET stream = (SELECT id FROM runs WHERE idx = 4)":              "projection terms",
		"DROP TABLE terms":                                                           "projection terms",
		"DELETE FROM directory":                                                      "directory: row 24 is missing",
		"INSERT INTO directory SELECT 3, header, 'person' FROM records LIMIT 1":      "directory: row 3 is not in the log",
		"INSERT INTO runs SELECT 3, stream, stream, 'x' FROM cases WHERE idx = 15":   "runs: row 3 is not in the log",
		"INSERT INTO runs SELECT 3, substr(id, 1, 0), id, 'x' FROM runs LIMIT 1":     "runs: row 3 is not in the log",
		"UPDATE rollups SET day = 0":                                                 "rollups: the counts of 1970-01-01",
		"UPDATE rollups SET counts = substr(counts, 5)":                              "projection rollups",
		"DROP TABLE tallies":                                                         "projection tallies",
		"INSERT INTO tallies SELECT 0, stream, '', '', '', '', '', '', 1 FROM cases": "projection tallies",
		"DROP TABLE rollups":                                                         "projection rollups",
		"DROP TABLE proposals":                                                       "projection proposals",
	} {
		storetest.Exec(t, l.Location, edit)
		if got := faults(t, audit.Run, l, audit.Options{}); !strings.Contains(got, want) {
			t.Errorf("%s: got %q", edit, got)
		}
		if got := faults(t, audit.Rebuild, l, audit.Options{}) + faults(t, audit.Run, l, audit.Options{}); got != "" {
			t.Fatalf("%s: after a rebuild: %s", edit, got)
		}
	}
}

func TestASignedForkIsFound(t *testing.T) {
	l := ledgertest.New(t)
	loan := l.AddLoan("forked", 0)
	hidden := l.Append(loan.Case, &evidence.Grant{Proposal: loan.Proposal}).Last().Index
	storetest.Exec(t, l.Location, "DROP INDEX records_by_stream")
	storetest.Exec(t, l.Location, "UPDATE records SET position = -position WHERE idx = $1", hidden)
	l.Replica().Append(loan.Case, &evidence.Grant{Proposal: loan.Proposal})
	storetest.Exec(t, l.Location, "UPDATE records SET position = -position WHERE idx = $1", hidden)
	if got := faults(t, audit.Run, l, audit.Options{}); !strings.Contains(got, "forks at position 4") {
		t.Errorf("got %q", got)
	}
}

func TestAnErasedBodyThatCameBackIsFound(t *testing.T) {
	l := ledgertest.New(t)
	loan := l.AddLoan("back", 0)
	row, _ := l.Store.Row(t.Context(), 1)
	l.Erase(loan)
	storetest.Exec(t, l.Location, "UPDATE records SET body = $1 WHERE idx = 1", row.Body)
	if got := faults(t, audit.Run, l, audit.Options{}); !strings.Contains(got, "still stored") {
		t.Errorf("got %q", got)
	}
}

func TestKeysAndKeptCheckpoints(t *testing.T) {
	l := sample(t)
	earlier := l.Append(evidence.PolicyStream, &evidence.Policy{}).Checkpoint
	foreign := ledgertest.New(t).Append(evidence.PolicyStream, &evidence.Policy{}).Checkpoint
	l.AddLoan("later", 0)
	for want, o := range map[string]audit.Options{
		"":                 {Kept: earlier},
		"is behind":        {Kept: foreign},
		"kept outside":     {Kept: []byte("junk")},
		"not the real key": {Trust: func(*history.Log) error { return errors.New("not the real key") }},
	} {
		if got := faults(t, audit.Run, l, o); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("want %q, got %q", want, got)
		}
	}
	next, _ := l.Keys.Generate(ledgertest.Origin)
	selfMade, _ := ledger.Endorse(l.Keys, next, next)
	l.Append(evidence.LogStream, &evidence.LogKey{Key: next, Endorsement: selfMade})
	if got := faults(t, audit.Run, l, audit.Options{}); !strings.Contains(got, "did not endorse") {
		t.Errorf("got %q", got)
	}
}

func TestAuditAndRebuildBesideAWriter(t *testing.T) {
	l := sample(t)
	beside := l.Replica()
	writing, stop := context.WithCancel(t.Context())
	var auditing sync.WaitGroup
	for _, run := range []auditFunc{audit.Run, audit.Rebuild} {
		auditing.Go(func() {
			for writing.Err() == nil {
				if report, err := run(t.Context(), beside.Store, audit.Options{}); err != nil || report.Err() != nil || report.Rebuilt > 0 {
					t.Errorf("got %+v, %v", report, err)
					return
				}
			}
		})
	}
	defer auditing.Wait()
	defer stop()
	for i := range 60 {
		loan := l.AddLoan(fmt.Sprint(i), 1)
		if l.Append(loan.Case, &evidence.End{Proposal: loan.Proposal, Status: evidence.Withdrawn}); i%2 == 0 {
			l.Erase(loan)
		}
		if i%20 == 0 {
			l.Rotate()
		}
	}
}

func BenchmarkAudit(b *testing.B) {
	l := ledgertest.New(b)
	for i := range 500 {
		l.AddLoan(fmt.Sprint(i), 195)
	}
	for b.Loop() {
		if report, err := audit.Run(b.Context(), l.Store, audit.Options{}); err != nil || report.Err() != nil {
			b.Fatal(report, err)
		}
	}
	b.ReportMetric(float64(l.Size())*float64(b.N)/b.Elapsed().Seconds(), "records/s")
}

func TestAFormatThatGoesDownIsFound(t *testing.T) {
	l := sample(t)
	l.Must(func(tx *ledger.Tx) {
		tx.Append(evidence.NewStreamID(), ledgertest.Agent, &evidence.Key{Name: "late"}).Format = 1
	})
	if got := faults(t, audit.Run, l, audit.Options{}); !strings.Contains(got, "record 26: it has format 1, after a record of format 2") {
		t.Errorf("got %q", got)
	}
}
