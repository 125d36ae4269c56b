package search

import (
	"slices"
	"testing"

	"countersign/evidence"
	"countersign/evidence/history"
)

// texts returns the sorted texts of one field's terms.
func texts(terms []Term, field Field) (found []string) {
	for _, term := range terms {
		if term.Field == field {
			found = append(found, term.Text)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func TestWordsIgnoreCaseAccentsAndWidth(t *testing.T) {
	for text, want := range map[string][]string{
		"Zoë  MÜLLER":               {"muller", "zoe"},
		"Zoe\u0308":                 {"zoe"},
		"Łukasz Ødegård Đorđe Işık": {"dorde", "isik", "lukasz", "odegard"},
		"O’Brien d´Arc":             {"darc", "obrien"},
		"Straße":                    {"strasse"},
		"ＬＯＡＮ-１０４２":                 {"1042", "loan"},
		"山田 loan":                   {"loan", "山", "田"},
		"किताब":                     {"किताब"}, // its vowel signs are part of the word
		" -- ":                      nil,
	} {
		if got := texts(Words(text), Word); !slices.Equal(got, want) {
			t.Errorf("the words of %q are %q, want %q", text, got, want)
		}
	}
}

func TestDottedLettersAreFoundAsOneWordToo(t *testing.T) {
	got := texts(WordsOf(&evidence.Case{Title: "J. P. Cruz & Co. Ltd, L.L.C"}), Word)
	if want := []string{"c", "co", "cruz", "j", "jp", "l", "llc", "ltd", "p"}; !slices.Equal(got, want) {
		t.Errorf("the words are %q, want %q", got, want)
	}
}

func TestAnUmlautIsFoundWithOrWithoutItsE(t *testing.T) {
	got := texts(WordsOf(&evidence.Case{Title: "MÜLLER Jo\u0308rg Ødegård Manuel"}), Word)
	if want := []string{"joerg", "jorg", "manuel", "mueller", "muller", "odegard", "oedegaard"}; !slices.Equal(got, want) {
		t.Errorf("the words are %q, want %q", got, want)
	}
}

func TestACaseIsFoundByItsAttributes(t *testing.T) {
	terms := OfDetails(&evidence.Case{
		Name:       "loan-1",
		Attributes: `{"Branch":"North End","loan":{"term":36.0},"tags":["a","b"],"zip":"007","id":9007199254740993}`,
	})
	for _, c := range []struct {
		path, value string
		found       bool
	}{
		{"branch", "north  end", true},
		{"branch", "north", false},
		{"loan.term", "36", true},
		{"loan.term", "3.6e1", true},
		{"term", "36", false},
		{"tags", "b", true},
		{"tags.1", "b", true},
		{"tags.0", "b", false},
		{"zip", "007", true},
		{"zip", "7", false},
		{"id", "9007199254740993", true},
		{"id", "9007199254740992", false}, // the same float64
	} {
		if got := slices.Contains(terms, AttributeTerm(c.path, c.value)); got != c.found {
			t.Errorf("a search for %s=%s finds the case: %v, want %v", c.path, c.value, got, c.found)
		}
	}
}

func TestKeysKeepFieldsApart(t *testing.T) {
	seen := map[int64]Term{}
	for _, term := range []Term{{Agent, "a"}, {OpenTo, "a"}, {Agent, "b"}, {"ab", "c"}, {"a", "bc"}} {
		if other, taken := seen[term.Key()]; taken {
			t.Errorf("%v and %v have the same key", term, other)
		}
		seen[term.Key()] = term
	}
}

func TestNamingAnAgentOpensACaseToItButIsNotActingInIt(t *testing.T) {
	terms := OfParties(&history.Case{
		Case: evidence.Case{Name: "loan-1", Agents: []string{"named"}},
		Proposals: []*history.Proposal{
			{Proposal: &evidence.Proposal{Agent: "proposer"}},
			{Proposal: &evidence.Proposal{}},
		},
	})
	if got := texts(terms, Agent); !slices.Equal(got, []string{"proposer"}) {
		t.Errorf("the agents that acted are %q", got)
	}
	if got := texts(terms, OpenTo); !slices.Equal(got, []string{"named", "proposer"}) {
		t.Errorf("the case is open to %q", got)
	}
}

func TestOnlyARulingOfSupportedOverrulesAFlag(t *testing.T) {
	for verdict, want := range map[evidence.Support][]string{
		evidence.Supported:    {Flagged, Overruled},
		evidence.Contradicted: {Flagged},
	} {
		decision := &evidence.Decision{Statement: evidence.Statement{Rulings: []evidence.Ruling{{Verdict: verdict}}}}
		p := &history.Proposal{
			Proposal:  &evidence.Proposal{},
			Decisions: []history.Entry[evidence.Decision]{{Content: decision}},
		}
		if got := FlagsOf(&history.Case{}, p); !slices.Equal(got, want) {
			t.Errorf("after a ruling of %s the flags are %q, want %q", verdict, got, want)
		}
	}
}

func TestADecisionIsFoundByAnyWordsOfOneSignersName(t *testing.T) {
	p := &history.Proposal{Proposal: &evidence.Proposal{}}
	for _, name := range []string{"Ada Lee", "Seán O’Brien", "María del Carmen José Luisa García y López", "王小明"} {
		p.Decisions = append(p.Decisions, history.Entry[evidence.Decision]{
			Content: &evidence.Decision{}, Logged: history.Logged{Actor: evidence.Actor{Name: name}},
		})
	}
	terms := OfProposal(&history.Case{}, p)
	for asked, want := range map[string]bool{
		"lee": true, "Lee, Ada": true, "obrien": true, "O'Brien Sean": true, "sean o brien": true, "brien": true,
		"maria lopez": true, "luisa": true, "María del Carmen José Luisa García y López": true, "王": true, "小明": true,
		"Ada O'Brien": false, "le": false, "%": false,
	} {
		if got := slices.Contains(terms, ApproverTerm(asked)); got != want {
			t.Errorf("%q finds the decision: %v, want %v", asked, got, want)
		}
	}
}
