package align

import (
	"slices"

	"countersign/evidence/support/internal/lex"
	"countersign/evidence/support/internal/reading"
	"countersign/evidence/support/internal/vocab"
)

// checkCoverage doubts each part of the claim that the evidence does not speak of.
func (a *alignment) checkCoverage() {
	found := a.whole.mentions() | a.derived
	words := (set(1)<<len(a.terms) - 1) &^ a.figures
	missing := words &^ found
	a.OnTopic = found&a.material != 0
	if a.material&found == 0 && (a.material != 0 || missing != 0 || words == 0) {
		a.doubt(nothingFound, "", "")
	}
	for t := range missing.all() {
		a.doubtMissing(t, found)
	}
	for t := range (a.whole.loosely & a.material &^ a.derived).all() {
		if a.key.has(t) {
			a.doubt(looseKey, a.terms[t].Text, "")
		} else {
			a.doubt(looseWord, a.terms[t].Text, "")
		}
	}
	gaps := missing & a.material &^ a.names
	if gaps == 0 {
		a.checkLanguage()
		return
	}
	for range 5 * gaps.count() / a.material.count() {
		a.doubt(missingShare, a.terms[gaps.first()].Text, "")
	}
	for t := range (gaps & (gaps << 1)).all() {
		a.doubt(missingPhrase, quote(a.claim.Tokens[a.terms[t-1].at:a.terms[t].at+1]), "")
	}
	if last := len(a.terms) - 1; gaps.has(last) {
		a.doubt(missingEnd, a.terms[last].Text, "")
	}
	for i, clause := range a.clauses {
		if i > 0 && clause&gaps != 0 && 2*(clause&gaps).count() > (clause&a.material).count() {
			a.doubt(missingClause, a.quoteClause(clause.first()), "")
		}
	}
	a.checkLanguage()
}

func (a *alignment) doubtMissing(t int, found set) {
	w := a.terms[t]
	if a.material.has(t) && (a.whole.replaces | a.whole.opposes).has(t) {
		other := a.alternativeTo(t, 0)
		if a.key.has(t) && a.Lending && slices.ContainsFunc(a.anchors, func(f int) bool { return a.facts[f].replaces.has(t) }) && w.Concept.Class != vocab.Field {
			a.conflict(false, "cites %q; the claim says %q", other, w.Text)
		}
		a.doubt(replacedWord, w.Text, other)
	}
	switch {
	case w.Name:
		if a.nameAround(t)&found == 0 {
			a.doubt(missingName, w.Text, "")
		} else if other := a.substitute(t); other != nil && other.Name && len(other.Key) > 1 {
			a.doubt(otherName, w.Text, other.Text)
		} else {
			a.doubt(partialName, w.Text, "")
		}
		return
	case w.Concept.Class == vocab.Light:
		a.doubt(missingLight, w.Text, "")
		return
	case w.Concept.Class == vocab.Field:
		a.doubt(missingField, w.Text, "")
	case w.Concept.Class == vocab.Key:
		a.doubt(missingKey, w.Text, "")
	case w.Concept.Class == vocab.Plain:
		a.doubt(missingWord, w.Text, "")
	default:
		a.doubt(missingUnlisted, w.Text, "")
	}
	if other := a.substitute(t); other != nil {
		a.doubt(substituted, w.Text, other.Text)
	}
}

// nameAround returns the terms of the whole name that term t is part of.
func (a *alignment) nameAround(t int) (name set) {
	for _, step := range []int{-1, 1} {
		for i := t + step; i >= 0 && i < len(a.terms) && a.terms[i].Capital && a.terms[i].at == a.terms[i-step].at+step; i += step {
			name |= 1 << i
		}
	}
	return name & a.names
}

// substitute returns the word that the evidence has where the claim has the missing term t: one that
// stands in the same place beside the same neighbour.
func (a *alignment) substitute(t int) *lex.Token {
	tokens := a.evidence.Tokens
	for _, step := range []int{-1, 1} {
		neighbour := t + step
		if neighbour < 0 || neighbour >= len(a.terms) || !a.whole.mentions().has(neighbour) {
			continue
		}
		distance := a.terms[t].at - a.terms[neighbour].at
		for at := max(0, -distance); at < min(len(tokens), len(tokens)-distance); at++ {
			if other := &tokens[at+distance]; a.tokens[at].mentions().has(neighbour) && other.Kind == lex.Word && other.Material() &&
				a.tokens[at+distance].mentions() == 0 && other.Name == a.terms[t].Name {
				return other
			}
		}
	}
	return nil
}

// checkLanguage refuses to judge by shared words in a language whose negations it cannot see.
func (a *alignment) checkLanguage() {
	english := a.claim.English(a.sentence)
	for i, f := range a.anchors {
		if !slices.Contains(a.anchors[:i], f) {
			english = english && a.evidence.English(&a.evidence.Records[a.evidence.Facts[f].Record])
		}
	}
	known := a.where(func(t *lex.Token) bool { return t.Kind == lex.Word && t.Concept != vocab.Unlisted }) != 0 ||
		slices.ContainsFunc(a.claim.Tokens, func(t lex.Token) bool { return t.Is(vocab.Auxiliary|vocab.Preposition) || t.Key == "the" })
	if !english || !known {
		a.doubt(notEnglish, "", "")
	}
}

// checkOrder doubts a claim that is assembled from words which the evidence does not put together.
func (a *alignment) checkOrder() {
	if len(a.facts) == 0 {
		return
	}
	for _, clause := range a.clauses {
		best, _ := a.bestFact(clause, func(*bearing) bool { return true })
		elsewhere := clause & a.material & a.whole.mentions() &^ a.records[a.evidence.Facts[best].Record].whole.mentions() &^ a.records[0].whole.mentions() &^ a.figures
		for t := range elsewhere.all() {
			a.doubt(scattered, a.terms[t].Text, "")
		}
	}
	previous, at := reading.None, reading.None
	for t := range (a.material & a.whole.mentions()).all() {
		next := a.nearest(t, at)
		if previous != reading.None && a.terms[t].clause == a.terms[previous].clause {
			a.checkStep(previous, t, at, next)
		}
		previous, at = t, next
	}
}

// nearest returns the evidence's token for term t that is closest to token at, or else to the claim's other words.
func (a *alignment) nearest(t, at int) int {
	if at == reading.None {
		f, _ := a.bestFact(^set(0), func(b *bearing) bool { return b.mentions().has(t) })
		at = a.evidence.Facts[f].From - 1
	}
	best, least := 0, 3*len(a.tokens)+3
	for i := range a.tokens {
		if distance := max(i-at, 2*(at-i)); a.tokens[i].mentions().has(t) && distance < least {
			best, least = i, distance
		}
	}
	return best
}

// checkStep compares how two neighbouring terms are linked in the claim and in the evidence.
func (a *alignment) checkStep(first, second, from, to int) {
	x, y := a.terms[first], a.terms[second]
	if to < from {
		a.doubt(reordered, x.Text, y.Text)
		return
	}
	skipped, breaks := 0, 0
	for at := from + 1; at < to; at++ {
		if w := &a.evidence.Tokens[at]; w.Material() && a.tokens[at].mentions() == 0 {
			skipped++
		} else if w.Is(vocab.Joiner) && w.Key != "and" {
			breaks++
		}
	}
	switch {
	case breaks > 0 || skipped > 6:
		a.doubt(farApart, x.Text, y.Text)
	case skipped > 0:
		a.doubt(interrupted, x.Text, y.Text)
	}
}
