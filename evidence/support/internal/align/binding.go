package align

import (
	"slices"
	"strings"

	"countersign/evidence/support/internal/lex"
	"countersign/evidence/support/internal/reading"
	"countersign/evidence/support/internal/vocab"
)

// subjectOf returns the terms of a clause that come before its verb: what the clause takes as given.
func (a *alignment) subjectOf(clause int) (subject set) {
	f := &a.claim.Facts[a.sentence.From+clause]
	words := a.claim.Words(f)
	verb := slices.IndexFunc(words, func(t lex.Token) bool { return t.Is(vocab.Auxiliary | vocab.Future | vocab.Obligation) })
	if inflected := firstVerb(words); inflected > 0 && (verb < 0 || inflected < verb) {
		verb = inflected
	}
	for t := range a.clauses[clause].all() {
		if a.terms[t].at < f.From+verb {
			subject |= 1 << t
		}
	}
	return subject
}

// firstVerb guesses at a verb by its ending and by the noun before it.
func firstVerb(words []lex.Token) int {
	for i := 1; i < len(words); i++ {
		t, before := &words[i], &words[i-1]
		if t.Kind != lex.Word || t.Capital || !before.Meaningful() && !before.Capital || before.Is(vocab.Determiner) {
			continue
		}
		if past(words[i:i+1]) || len(t.Text) > 3 && t.Text[len(t.Text)-1] == 's' && (before.Name || before.Is(vocab.Party)) {
			return i
		}
	}
	return reading.None
}

// checkBinding doubts a clause that takes its subject from one statement and the rest from another,
// which has a subject of its own.
func (a *alignment) checkBinding() {
	if len(a.facts) == 0 {
		return
	}
	a.checkSwap()
	a.checkModifiers()
	for i, clause := range a.clauses {
		a.checkCrossing(clause)
		subject := a.subjectOf(i)
		rest := clause &^ subject & a.material
		home, fit := a.bestFact(rest, func(*bearing) bool { return true })
		if subject &= (a.material | a.withTrait(vocab.Party)) & a.whole.mentions() &^ a.figures; subject == 0 || fit <= 0 {
			continue
		}
		tied := false
		for f := range a.facts {
			tied = tied || a.facts[f].mentions()&subject != 0 && a.facts[f].mentions()&rest != 0 && a.weight(a.facts[f].mentions()&rest) >= a.weight(a.facts[home].mentions()&rest)
		}
		if other := a.ownSubject(home); !tied && other != nil && a.titleOf(home)&subject == 0 {
			a.doubt(otherSubject, a.terms[subject.first()].Text, other.Text)
		}
		if other := a.otherPerson(home, subject&a.names); other != nil {
			a.doubt(rivalName, a.terms[(subject&a.names).first()].Text, other.Text)
		}
	}
}

// otherPerson returns a name that stands in a fact's record where another record has the claim's: "Imran
// Siddiqui" for "Farah Siddiqui".
func (a *alignment) otherPerson(fact int, names set) *lex.Token {
	e := a.evidence
	record := e.Facts[fact].Record
	here := a.records[record].whole.mentions()
	if names&here == 0 || names&^here == 0 {
		return nil
	}
	for at := e.Facts[e.Records[record].From].From + 1; at < e.Facts[e.Records[record].To-1].To; at++ {
		if before := &e.Tokens[at-1]; a.tokens[at].mentions()&names != 0 && before.Name && len(before.Text) > 2 && a.tokens[at-1].mentions() == 0 {
			return before
		}
	}
	return nil
}

// titleOf returns what a fact's heading, or the first line of a form, mentions.
func (a *alignment) titleOf(fact int) (title set) {
	e := a.evidence
	r := &e.Records[e.Facts[fact].Record]
	if r.Heading != reading.None {
		title = a.facts[r.Heading].mentions()
	}
	if e.Tabular && e.Facts[fact].Record > 0 && !a.records[0].valued && (e.Facts[0].Value == e.Facts[0].From || a.amounts != 0) {
		title |= a.records[0].whole.mentions()
	}
	// The cells of one row, unlike the clauses of a sentence, describe one thing.
	if r.To-r.From > 1 && !e.Facts[fact].Joined && e.Tabular {
		title |= a.records[e.Facts[fact].Record].shared.mentions()
	}
	return title
}

// ownSubject returns a word that opens a fact and that the claim does not have.
func (a *alignment) ownSubject(fact int) *lex.Token {
	f := &a.evidence.Facts[fact]
	words := a.evidence.Words(f)
	// A fact that opens with its verb, as after an aside, has the sentence's subject.
	if first := a.evidence.Records[f.Record].From; !f.Joined && fact > first && past(words[:1]) {
		f = &a.evidence.Facts[first]
		words = a.evidence.Words(f)
	}
	for i := range words {
		switch t := &words[i]; {
		case a.tokens[f.From+i].mentions()&a.material != 0 || t.Is(vocab.Auxiliary|vocab.Preposition) || t.Figure != nil || t.Key == "it":
			return nil
		case f.Joined && i == 0 && (past(words[:1]) || present(words[:1])):
			return nil
		case t.Material() && !t.Is(vocab.Hedge) || t.Is(vocab.Party) && a.tokens[f.From+i].mentions() == 0:
			return t
		}
	}
	return nil
}

// leftover returns a word of a fact that the clause does not account for.
func (a *alignment) leftover(fact int, clause set) *lex.Token {
	f := &a.evidence.Facts[fact]
	for at := f.From; at < f.To; at++ {
		if w := &a.evidence.Tokens[at]; w.Kind == lex.Word && (w.Material() || w.Is(vocab.Party)) && a.tokens[at].mentions()&clause == 0 {
			return w
		}
	}
	return nil
}

// checkCrossing doubts a clause that takes half of each of two statements, and leaves the other
// halves: "the landlord pays electricity" from "tenant pays electricity; landlord pays water".
func (a *alignment) checkCrossing(clause set) {
	if clause&a.amounts != 0 {
		return // the amount's label has been checked
	}
	e := a.evidence
	home, _ := a.bestFact(clause, func(*bearing) bool { return true })
	elsewhere := clause & (a.material | a.withKey("pay", "receive")) &^ a.facts[home].mentions() &^ a.titleOf(home) &^ a.withTrait(vocab.Generic) &^ a.derived
	other, _ := a.bestFact(clause, func(b *bearing) bool { return b.mentions()&elsewhere != 0 })
	if other == reading.None || a.titleOf(other)&a.facts[home].mentions()&a.material != 0 && e.Facts[other].Record != e.Facts[home].Record {
		return
	}
	mine, theirs := a.leftover(home, clause), a.leftover(other, clause)
	if mine == nil || theirs == nil {
		return
	}
	kind, first, second := assembled, e.Words(&e.Facts[home]), e.Words(&e.Facts[other])
	for _, x := range first[:min(len(first), reach)] {
		if x.Meaningful() && slices.ContainsFunc(second[:min(len(second), reach)], func(y lex.Token) bool { return x.Key == y.Key && x.Kind == y.Kind }) {
			kind = crossed
		}
	}
	a.doubt(kind, a.terms[(a.facts[other].mentions()&elsewhere).first()].Text, theirs.Text)
}

// checkActor doubts an amount whose statement opens with one party, where the claim's opens with another.
func (a *alignment) checkActor(t int, match *figure) {
	actor := a.subjectOf(a.terms[t].clause-a.sentence.From) & (a.withTrait(vocab.Party) | a.names)
	f := &a.evidence.Facts[match.fact]
	if actor == 0 || match.around.mentions()&actor != 0 {
		return
	}
	words := a.evidence.Words(f)
	first := slices.IndexFunc(words, func(w lex.Token) bool { return w.Meaningful() })
	w := &words[first]
	relative := slices.ContainsFunc(w.Concept.Implies, func(c *vocab.Concept) bool { return c.Name == "relative" })
	if (relative || w.Is(vocab.Party) && w.Key != "applicant" && w.Key != "employee" && w.Key != "tenant" && w.Key != "buyer" && w.Key != "recipient") && a.tokens[f.From+first].mentions() == 0 {
		a.doubt(otherActor, a.terms[actor.first()].Text, w.Text)
	}
}

// governor returns the preposition before the name or party at token at, or "".
func governor(tokens []lex.Token, at int) string {
	for i := at - 1; i >= max(0, at-5); i-- {
		if t := &tokens[i]; t.Is(vocab.Preposition) || t.Key == "before" || t.Key == "after" {
			return strings.ToLower(t.Text)
		} else if !isPartOfName(t) && !t.Is(vocab.Party) && (i < at-3 || t.Concept != vocab.Unlisted || past(tokens[i:i+1])) {
			break
		}
	}
	return ""
}

// checkSwap doubts "A won against B" where the evidence has "B won against A".
func (a *alignment) checkSwap() {
	parties := (a.names | a.withTrait(vocab.Party|vocab.Ordinal)) & a.whole.affirms
	cited := func(t int, word string) bool {
		for at := range a.tokens {
			if a.tokens[at].affirms.has(t) && governor(a.evidence.Tokens, at) == word {
				return true
			}
		}
		return false
	}
	for t := range parties.all() {
		word := governor(a.claim.Tokens, a.terms[t].at)
		if word == "" || word == "of" || word == "in" || word == "on" || cited(t, word) {
			continue
		}
		for u := range parties.all() {
			if governor(a.claim.Tokens, a.terms[u].at) != word && cited(u, word) {
				a.doubt(swapped, a.terms[t].Text, a.terms[u].Text)
				return
			}
		}
	}
}

// checkModifiers doubts a word whose neighbour has its alternative in the evidence: "before the lock" for "after the lock".
func (a *alignment) checkModifiers() {
	for t := range (a.material & a.whole.mentions() & (a.whole.replaces | a.whole.opposes) &^ a.negated).all() {
		next := a.clauseOf(t) & a.material &^ (1<<t<<1 - 1)
		if next == 0 {
			continue
		}
		u := next.first()
		if slices.ContainsFunc(a.facts, func(b bearing) bool { return b.mentions().has(t) && b.mentions().has(u) }) {
			continue
		}
		if f := slices.IndexFunc(a.facts, func(b bearing) bool { return (b.replaces | b.opposes).has(t) && b.mentions().has(u) }); f >= 0 && !a.titleOf(f).has(t) {
			a.doubt(otherModifier, a.terms[t].Text, a.alternativeTo(t, f))
		}
	}
}
