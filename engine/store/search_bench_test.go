package store

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"countersign/engine/search"
	"countersign/evidence"
	"countersign/evidence/history"
)

// indexLoans fills the search index alone, and in key order, which is quick.
func indexLoans(b *testing.B, s *Store, count int) {
	var rows []projected
	for i := range count {
		status := evidence.Succeeded
		if i%10 == 3 {
			status = evidence.Rejected
		}
		state := &history.Stream{ID: evidence.StreamID{byte(i >> 16), byte(i >> 8), byte(i)}, First: history.Logged{Index: int64(10*i + 1)}, Revision: 1, Case: &history.Case{
			Case:      evidence.Case{Name: fmt.Sprint("loan-", i), Subjects: []string{fmt.Sprint("c", i/2)}, Attributes: evidence.JSON(fmt.Sprintf(`{"branch":%d}`, i%7))},
			Proposals: []*history.Proposal{{Proposal: &evidence.Proposal{Action: "loan.approve"}, Logged: history.Logged{Index: int64(10*i + 5)}, Status: status}},
		}}
		gained, _ := projectTerms(&history.Stream{}, state)
		rows = append(rows, gained...)
	}
	slices.SortStableFunc(rows, func(a, b projected) int { return cmp.Compare(a.values[3].(int64), b.values[3].(int64)) })
	var values []any
	for _, row := range rows {
		values = append(values, row.values...)
	}
	err := s.Write(b.Context(), func(tx *Tx) error {
		return cmp.Or(tx.exec("DROP INDEX terms_by_stream"), tx.insert(newInserter("terms", "idx", "stream", "part", "term"), values))
	})
	if err != nil {
		b.Fatal(err)
	}
}

// BenchmarkSearch reports the best time for a first page of 50, which other work on
// the machine disturbs least.
func BenchmarkSearch(b *testing.B) {
	approve, rejected := search.Term{Field: search.Action, Text: "loan.approve"}, search.Term{Field: search.Outcome, Text: "rejected"}
	searches := map[string][]search.Term{
		"words": search.Words("loan 17"), "subject": {{Field: search.Subject, Text: "c17"}}, "outcome": {approve, rejected},
		"branch": {search.AttributeTerm("branch", "3"), approve}, "nothing": {approve, {Field: search.Flag, Text: search.Deviation}},
	}
	for _, count := range []int{1000, 100_000} {
		s, err := Open(b.Context(), filepath.Join(b.TempDir(), "db"))
		if err != nil {
			b.Fatal(err)
		}
		b.Cleanup(func() { _ = s.Close() })
		indexLoans(b, s, count)
		for name, terms := range searches {
			b.Run(fmt.Sprint(name, "/", count), func(b *testing.B) {
				best := time.Hour
				for b.Loop() {
					began := time.Now()
					if found, err := s.Cases(b.Context(), CaseFilter{Terms: terms}, Cursor{}, 51); err != nil || (len(found) == 0) != (name == "nothing") {
						b.Fatal(len(found), err)
					}
					best = min(best, time.Since(began))
				}
				b.ReportMetric(float64(best.Nanoseconds())/1e3, "best-µs")
			})
		}
	}
}
