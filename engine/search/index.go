package search

import (
	"slices"
	"strings"

	"countersign/evidence"
	"countersign/evidence/exactjson"
	"countersign/evidence/history"
)

// WordsOf returns the words by which a case is found.
func WordsOf(c *evidence.Case) []Term {
	return indexWords(c.Name + " " + c.Title + " " + strings.Join(c.Subjects, " "))
}

// OfDetails returns the terms of a case's details.
func OfDetails(c *evidence.Case) []Term {
	if c.Name == "" {
		return nil
	}
	terms := append(WordsOf(c), IDTerm(Name, c.Name))
	if c.Team != "" {
		terms = append(terms, Term{Team, c.Team})
	}
	for _, subject := range c.Subjects {
		terms = append(terms, IDTerm(Subject, subject))
	}
	for _, leaf := range exactjson.Leaves(string(c.Attributes)) {
		value := evidence.JSON(leaf.Value).Text()
		terms = append(terms, AttributeTerm(strings.Join(leaf.Path, "."), value))
		// An array is found by any of its items.
		if short := slices.DeleteFunc(slices.Clone(leaf.Path), isIndex); len(short) < len(leaf.Path) {
			terms = append(terms, AttributeTerm(strings.Join(short, "."), value))
		}
	}
	return terms
}

func isIndex(step string) bool { return step != "" && strings.Trim(step, "0123456789") == "" }

// OfParties returns the terms of who acts in a case, and of its legal hold.
func OfParties(c *history.Case) (terms []Term) {
	acted := map[string]bool{}
	for i, run := range c.Runs {
		if i == 0 || run.Agent() != c.Runs[i-1].Agent() { // a case may have thousands
			acted[run.Agent()] = true
		}
	}
	for _, p := range c.Proposals {
		acted[p.Agent] = true
	}
	delete(acted, "")
	for agent := range acted {
		terms = append(terms, IDTerm(Agent, agent), Term{OpenTo, agent})
	}
	for _, agent := range c.Agents {
		terms = append(terms, Term{OpenTo, agent})
	}
	if c.Hold != nil {
		terms = append(terms, Term{Flag, Held})
	}
	return terms
}

// OfProposal returns the terms of one of a case's proposals.
func OfProposal(c *history.Case, p *history.Proposal) []Term {
	terms := []Term{AnyProposal, {Action, p.Action}, {Outcome, string(p.Status)}}
	for _, d := range p.Decisions {
		terms = append(append(terms, indexApprover(d.Actor.Name)...), ApproverTerm(d.Actor.Stream.String()))
	}
	for _, flag := range FlagsOf(c, p) {
		terms = append(terms, Term{Flag, flag})
	}
	return terms
}

// OfCase returns every term of a case and its proposals.
func OfCase(c *history.Case) []Term {
	terms := append(OfDetails(&c.Case), OfParties(c)...)
	for _, p := range c.Proposals {
		terms = append(terms, OfProposal(c, p)...)
	}
	return terms
}

// Format1Terms returns the terms that format 1 spelled otherwise. Its samples keep their digests.
func Format1Terms(c *history.Case) []Term {
	terms := append(termsOf(Subject, c.Subjects), Term{Name, c.Name})
	for _, p := range c.Proposals {
		for _, d := range p.Decisions {
			terms = append(terms, Term{Approver, fold(d.Actor.Name)})
		}
	}
	return terms
}
