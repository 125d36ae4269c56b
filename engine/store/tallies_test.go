package store_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"countersign/approvals/agreement"
	"countersign/engine/ledger"
	"countersign/engine/ledger/ledgertest"
	"countersign/engine/store"
	"countersign/evidence"
)

func TestTalliesCountEverySpanAfterCorrectionsAndErasures(t *testing.T) {
	const block = 1 << 14
	l, random := ledgertest.New(t), rand.New(rand.NewPCG(1, 2))
	filler := l.AddLoan("filler", 0)
	var streams []evidence.StreamID
	for l.Size() < 2*block+block/8 {
		stream := evidence.NewStreamID()
		streams = append(streams, stream)
		l.Must(func(tx *ledger.Tx) {
			tx.Append(stream, ledgertest.Host, &evidence.Case{Name: stream.String()})
			for range 1 + len(streams)%2 { // the second replaces the first
				tx.Append(stream, ledgertest.Agent, &evidence.Proposal{ID: stream.NewID(), Action: "a", Args: "{}", Requirement: evidence.Requirement{
					Status: evidence.Shadow, Would: &evidence.Forecast{Status: evidence.Approved}, Rule: strings.Repeat("r", len(streams)%3),
				}})
			}
			for range block / 12 {
				tx.Append(filler.Case, ledgertest.Agent, &evidence.Event{Run: filler.Run, Type: evidence.MessageEvent})
			}
		})
	}
	for range 40 {
		l.Append(streams[random.IntN(len(streams))], &evidence.Outcome{Action: "a", Taken: random.IntN(2) == 0})
	}
	for _, stream := range streams[13:16] {
		l.Append(stream, &evidence.Erasure{Case: stream})
	}

	ends := []int64{0, 3000, block - 1, block, block + 5000, 2 * block, l.Size()}
	for _, from := range ends {
		for _, to := range ends {
			span, want, got := store.Span{From: from, To: to}, map[store.Tally]int{}, map[store.Tally]int{}
			for _, stream := range slices.Concat(streams[:13], streams[16:]) {
				for _, c := range agreement.InCase(l.View(t.Context()).Stream(stream).Case) {
					if span.Has(c.Proposal.Index) && c.Result != agreement.Replaced {
						want[store.Tally{Action: "a", Rule: c.Proposal.Requirement.Rule, Would: evidence.Approved, Result: c.Result}]++
					}
				}
			}
			tallies, err := l.Store.TallyComparisons(t.Context(), store.ComparisonFilter{Span: span, Shadow: true})
			for _, tally := range tallies {
				count := tally.Count
				tally.Count = 0
				got[tally] += count
			}
			if err != nil || !maps.Equal(got, want) {
				t.Errorf("%+v counts %v (%v), want %v", span, got, err, want)
			}
		}
	}
	if differences, err := l.Store.RollupDifferences(t.Context()); err != nil || len(differences) > 0 {
		t.Error(differences, err)
	}
}
