package store_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"countersign/engine/ledger"
	"countersign/engine/ledger/ledgertest"
	"countersign/engine/search"
	"countersign/engine/store"
	"countersign/evidence"
)

func ids(items []store.Listed) (list []evidence.ID) {
	for _, item := range items {
		list = append(list, item.ID)
	}
	return list
}

func TestProposalFilters(t *testing.T) {
	l := ledgertest.New(t)
	a, b, c := l.AddLoan("Åsa_100%", 0), l.AddLoan("nul\x00?'", 0), l.AddLoan("åsa-1000", 0)
	signer := evidence.Actor{Kind: evidence.ByPerson, Stream: evidence.NewStreamID()}
	l.Append(c.Case, &evidence.End{Proposal: c.Proposal, Status: evidence.Withdrawn})
	l.Append(b.Case, &evidence.Case{Name: "nul\x00?'", Due: 1})
	all := []evidence.ID{c.Proposal, b.Proposal, a.Proposal}
	for name, test := range map[string]struct {
		filter store.ProposalFilter
		want   []evidence.ID
	}{
		"all":         {store.ProposalFilter{NotSignedBy: signer.Stream}, all},
		"case":        {store.ProposalFilter{Case: b.Case}, all[1:2]},
		"status":      {store.ProposalFilter{Status: evidence.Pending, Agent: "agent", Action: "loan.approve"}, all[1:]},
		"any case":    {store.ProposalFilter{Search: "ÅSA"}, []evidence.ID{c.Proposal, a.Proposal}},
		"whole words": {store.ProposalFilter{Search: "_100% asa"}, all[2:]},
		"no word":     {store.ProposalFilter{Search: "%"}, nil},
		"NUL":         {store.ProposalFilter{Search: "nul\x00?'"}, all[1:2]},
		"word by due": {store.ProposalFilter{Search: "asa", ByDue: true}, []evidence.ID{a.Proposal, c.Proposal}},
		"bad UTF-8":   {store.ProposalFilter{Agent: "\xff"}, nil},
		"seat":        {store.ProposalFilter{Seats: []string{"x", "underwriter"}}, all},
		"other seat":  {store.ProposalFilter{Seats: []string{"Underwriter", "under"}}, nil},
		"no seat":     {store.ProposalFilter{Seats: []string{}}, nil},
		"flagged":     {store.ProposalFilter{Flagged: true}, nil},
		"by due":      {store.ProposalFilter{ByDue: true}, []evidence.ID{b.Proposal, a.Proposal, c.Proposal}},
	} {
		if got := allProposals(t, l, test.filter, 2); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
	if overdue, err := l.Store.Overdue(t.Context(), math.MaxInt64, 9); err != nil || !slices.Equal(ids(overdue), []evidence.ID{a.Proposal, b.Proposal}) {
		t.Errorf("overdue: %v, %v", overdue, err)
	}
}

func TestCasesAndRunsOfAnAgent(t *testing.T) {
	l := ledgertest.New(t)
	old, erased, empty := l.AddLoan("old", 0), l.AddLoan("erased", 0), evidence.NewStreamID()
	l.Append(empty, &evidence.Case{Name: "empty"})
	l.Erase(erased)
	if err := l.Store.Scrub(t.Context(), 0); err != nil {
		t.Error(err)
	}
	for agent, want := range map[string][]evidence.StreamID{"": {empty, erased.Case, old.Case}, "agent": {old.Case}, "other": nil} {
		var filter store.CaseFilter
		if agent != "" {
			filter.Terms = []search.Term{{Field: search.Agent, Text: agent}}
		}
		cases, err := l.Store.Cases(t.Context(), filter, store.Cursor{}, 9)
		if err != nil || !slices.EqualFunc(cases, want, func(c store.Listed, id evidence.StreamID) bool { return c.ID.Stream() == id }) {
			t.Errorf("cases of %q: %v, %v", agent, cases, err)
		}
	}
	if runs, err := l.Store.Runs(t.Context(), "agent", evidence.StreamID{}, store.Cursor{}, 9); err != nil || !slices.Equal(ids(runs), []evidence.ID{old.Run}) {
		t.Errorf("runs: %v, %v", runs, err)
	}
}

// A word's frequency picks the plan, and must not change the list.
func TestCommonAndRareWordsListTheSameWay(t *testing.T) {
	l := ledgertest.New(t)
	want := map[string][]evidence.ID{}
	l.Must(func(tx *ledger.Tx) {
		clear(want)
		for i := range 900 {
			words := []string{"every"}
			for word, step := range map[string]int{"third": 3, "rare": 100} {
				if i%step == 0 {
					words = append(words, word)
				}
			}
			id := evidence.NewStreamID().NewID()
			tx.Append(id.Stream(), ledgertest.Host, &evidence.Case{Name: fmt.Sprint(i), Title: strings.Join(words, " ")})
			tx.Append(id.Stream(), ledgertest.Agent, &evidence.Proposal{
				ID: id, Action: "a", Args: "{}", Requirement: evidence.Requirement{Status: evidence.Pending, Expires: 3600},
			})
			for _, word := range words {
				want[word] = append(want[word], id)
			}
		}
	})
	for word, oldestFirst := range want {
		for _, page := range []int{40, 400} {
			filter := store.ProposalFilter{Search: "every " + word, Status: evidence.Pending, ByDue: true}
			if got := allProposals(t, l, filter, page); !slices.Equal(got, oldestFirst) {
				t.Errorf("in pages of %d, %s finds %d proposals or another order, want %d", page, word, len(got), len(oldestFirst))
			}
		}
	}
}

func TestAProposalIsFoundByItsCasesPresentWords(t *testing.T) {
	l := ledgertest.New(t)
	loan := l.AddLoan("loan", 0)
	l.Append(loan.Case, &evidence.Case{Name: "loan", Title: "Ada Lee"})
	l.Append(loan.Case, &evidence.Case{Name: "loan", Title: "Ada Müller"})
	for words, want := range map[string]int{"ada mueller": 1, "müller loan": 1, "ada lee": 0} {
		if got := allProposals(t, l, store.ProposalFilter{Search: words}, 9); len(got) != want {
			t.Errorf("%q finds %d proposals, want %d", words, len(got), want)
		}
	}
}

func allProposals(t *testing.T, l *ledgertest.Log, filter store.ProposalFilter, limit int) (all []evidence.ID) {
	t.Helper()
	for after := (store.Cursor{}); ; {
		page, err := l.Store.Proposals(t.Context(), filter, after, limit)
		if err != nil {
			t.Fatalf("%+v: %v", filter, err)
		}
		if all = append(all, ids(page)...); len(page) < limit {
			return all
		}
		after = page[limit-1].Cursor
	}
}
