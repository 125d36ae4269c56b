package align

import (
	"slices"

	"countersign/evidence/support/internal/lex"
	"countersign/evidence/support/internal/reading"
	"countersign/evidence/support/internal/vocab"
)

// figure is an amount, duration or date of the evidence, with the words that say what it is.
type figure struct {
	*lex.Token
	at, fact int
	from, to int     // the tokens that are its own label
	own      bearing // of those tokens
	around   bearing // of own, and of what it shares with the rest of its record
}

// labelRange returns the tokens of fact f that describe the figure at token at, and not a
// neighbour of the same kind.
func labelRange(d *reading.Document, f *reading.Fact, at int) (from, to int) {
	const reach = 24
	kind := d.Tokens[at].Kind
	for from = at; from > max(f.From, at-reach) && (d.Tokens[from-1].Kind != kind || from <= f.Value); from-- {
	}
	for to = at + 1; to < min(f.To, at+reach); to++ {
		if d.Tokens[to].Kind == kind {
			return from, at + 1
		}
	}
	return from, to
}

func (a *alignment) evidenceFigures() (figures []figure) {
	e := a.evidence
	words := ^a.figures &^ a.withTrait(vocab.Period|vocab.Marked)
	var lead set // what the record's last fully labelled amount was called
	for i := range e.Facts {
		f := &e.Facts[i]
		if i > 0 && f.Record != e.Facts[i-1].Record {
			lead = 0
		}
		for at := f.From; at < f.To; at++ {
			if e.Tokens[at].Figure == nil {
				continue
			}
			g := figure{Token: &e.Tokens[at], at: at, fact: i}
			g.from, g.to = labelRange(e, f, at)
			for j := g.from; j < g.to; j++ {
				g.own.add(a.tokens[j])
			}
			g.around = g.own
			if g.Kind == lex.Amount {
				g.around.add(a.records[f.Record].shared)
				// In "Gross pay 3,184.62  YTD 15,923.10" the second amount is gross pay too.
				if slices.ContainsFunc(e.Tokens[g.from:g.to], namesFigure) {
					lead = g.own.mentions() & words
				} else {
					g.around.affirms |= lead
				}
			} else {
				g.around.add(a.records[f.Record].whole)
			}
			figures = append(figures, g)
		}
	}
	return figures
}

func namesFigure(t lex.Token) bool {
	return t.Kind == lex.Word && (t.Material() || t.Key == "pay") && !t.Is(vocab.Period) && t.Key != "increase" && t.Key != "decrease" && t.Key != "previous"
}

// labelOf returns the terms that say what the claim's figure t is.
func (a *alignment) labelOf(t int) (label set) {
	c := a.terms[t]
	f := &a.claim.Facts[c.clause]
	from, to := labelRange(a.claim, f, c.at)
	for i := range a.clauseOf(t).all() {
		if at := a.terms[i].at; at >= from && at < to {
			label |= 1 << i
		}
	}
	// A phrase set off by commas describes its neighbour: "Mina, the co-borrower, has a score of 664".
	for clause := c.clause; clause > a.sentence.From && !a.claim.Facts[clause].Joined && a.claim.Facts[clause-1].Amount == reading.None && from == f.From; clause-- {
		label |= a.clauses[clause-1-a.sentence.From]
	}
	return label &^ a.amounts &^ (1 << t)
}

func (a *alignment) checkFigures() {
	if a.figures == 0 && a.withKey("increase", "decrease", "decline", "more", "less") == 0 {
		return
	}
	a.given = a.evidenceFigures()
	for t := range a.figures.all() {
		a.checkFigure(t)
	}
}

// figureFit says how well a figure answers to a label.
func (a *alignment) figureFit(g *figure, label set) int {
	return a.weight(g.own.mentions()&label) + 2*a.weight(g.around.mentions()&label)
}

// comparable reports whether g could be another value of the claim's figure c.
func comparable(g *figure, c *lex.Token) bool {
	if c.Kind == lex.Date || g.Kind == lex.Date {
		return c.Kind == g.Kind
	}
	if g.Figure.Unit == "" || c.Figure.Unit == "" {
		return g.Kind == c.Kind || c.Kind == lex.Duration
	}
	return inUnitOf(g.Token, c) != nil
}

// best returns the figure that best fits a label among those that pass a test, or nil.
func (a *alignment) best(label set, test func(*figure) bool) (best *figure) {
	most := -1
	for i := range a.given {
		if g := &a.given[i]; test(g) {
			if fit := a.figureFit(g, label); fit > most {
				best, most = g, fit
			}
		}
	}
	return best
}

func (a *alignment) checkFigure(t int) {
	c, label := a.terms[t].Token, a.labelOf(t)
	match := a.best(label, func(g *figure) bool { return a.tokens[g.at].affirms.has(t) })
	rival := a.best(label, func(g *figure) bool { return !a.tokens[g.at].affirms.has(t) && comparable(g, c) })
	bounded := c.Figure.Bound.Lower() || c.Figure.Bound.Upper()
	switch {
	case c.Kind != lex.Date && c.Figure.Value.Sign() == 0 && !bounded && a.clauseOf(t)&a.negated&a.whole.denies != 0 && match == nil:
		return // "$0" is "none"; the polarity check decides
	case match == nil && a.derive(t, label):
		a.derived |= 1 << t
		return
	case match == nil:
		a.refuseFigure(t, label, rival)
		return
	}
	a.anchors = append(a.anchors, match.fact)
	a.note(figureFound)
	if c.Kind != lex.Date {
		a.checkUnit(t, label, match)
		a.checkBound(t, label, match)
	}
	if c.Kind == lex.Amount {
		a.checkQualifiers(t, label, match)
	}
	if c.Kind == lex.Date && c.Figure.Day.Year != 0 && match.Figure.Day.Year == 0 && match.Kind == lex.Date && !a.hasYear(c.Figure.Day.Year) {
		a.doubt(missingDate, c.Text, "")
	}
	if rival != nil {
		a.checkRival(t, label, match, rival)
	}
	if words := label & a.material; words != 0 && (match.around.mentions()|a.titles.mentions())&words == 0 {
		a.doubt(unlabelled, c.Text, a.terms[words.first()].Text)
	}
}

func (a *alignment) hasYear(year int) bool {
	return slices.ContainsFunc(a.given, func(g figure) bool { return g.Kind == lex.Date && g.Figure.Day.Year == year })
}

// refuseFigure explains a figure that the evidence lacks: it gives another, or none.
func (a *alignment) refuseFigure(t int, label set, rival *figure) {
	c := a.terms[t].Token
	if rival != nil && (c.Kind != lex.Date || rival.Figure.Day.Compare(c.Figure.Day) != 0) {
		found := rival.around.mentions() | a.titles.mentions()
		taken := a.tokens[rival.at].affirms&a.figures != 0 // it is another of the claim's figures
		if !taken && rival.own.mentions()&label != 0 && label&(a.key|a.figures)&^found == 0 && (c.Kind == rival.Kind || c.Figure.Bound == lex.Exactly) {
			a.conflict(c.Kind != lex.Duration || rival.Kind == lex.Duration, "cites %q; the claim says %s", a.quoteFact(rival.fact), c.Text)
			return
		}
	}
	switch {
	case c.Kind == lex.Date:
		a.doubt(missingDate, c.Text, "")
	case c.Kind == lex.Duration:
		a.doubt(missingDuration, c.Text, "")
	case c.Figure.Unit == "" && c.Text[0] > '9' && c.Figure.Bound == lex.Exactly:
		a.doubt(missingCount, c.Text, "")
	default:
		a.doubt(missingAmount, c.Text, "")
	}
}

// checkRival asks whether the claim's label belongs to another figure than the one that it states.
func (a *alignment) checkRival(t int, label set, match, rival *figure) {
	c := a.terms[t].Token
	mine, theirs := match.around.mentions()&label, rival.around.mentions()&label
	if c.Kind != lex.Amount && a.evidence.Facts[match.fact].Record == a.evidence.Facts[rival.fact].Record {
		mine, theirs = match.own.mentions()&label, rival.own.mentions()&label
	}
	// Within one sentence or row, shared words do not tell two figures apart, but their own words do.
	if mine == theirs {
		mine, theirs = match.own.mentions()&label, rival.own.mentions()&label
	}
	lost, kept := theirs&^mine&a.material, mine&^theirs
	if len(a.records) > 1 && !a.records[0].valued && a.evidence.Facts[rival.fact].Record > 0 {
		lost &^= a.records[0].whole.mentions() &^ a.figures &^ a.key // the title is about every figure
	}
	bounded := c.Figure.Bound.Lower() || c.Figure.Bound.Upper()
	misnamed := lost&a.key&^rival.own.loosely != 0 && a.unexplained(match, func(t *lex.Token) bool { return t.Concept.Class == vocab.Field }) != nil
	switch {
	case lost != 0 && (kept&a.material == 0 || misnamed && kept&a.key == 0):
		definite := c.Kind != lex.Duration && lost&(a.key|a.names|a.figures)&^rival.around.loosely != 0
		if definite && (a.Lending || c.Kind == lex.Amount && !bounded) {
			a.conflict(kept == 0 || misnamed, "cites %q for %s; the claim's %q goes with %q", a.quoteFact(match.fact), c.Text, a.terms[lost.first()].Text, a.quoteFact(rival.fact))
			return
		}
		a.doubt(betterRival, c.Text, rival.Text)
	case lost != 0 && a.weight(lost) >= a.weight(kept):
		a.doubt(splitLabel, c.Text, rival.Text)
	case a.withTrait(vocab.Universal)&a.clauseOf(t) != 0 && a.weight(kept&a.material) == 0 && c.Kind == lex.Amount:
		a.conflict(bounded, "the claim says that all are %s; the citation also gives %q", c.Text, a.quoteFact(rival.fact))
	case bounded && kept&a.material == 0 && a.tokens[rival.at].affirms&a.figures == 0:
		a.doubt(ambiguousBound, c.Text, rival.Text)
	}
}

// unexplained returns a word of g's own label that passes a test and that the claim does not have.
func (a *alignment) unexplained(g *figure, test func(*lex.Token) bool) *lex.Token {
	for at := g.from; at < g.to; at++ {
		if t := &a.evidence.Tokens[at]; t.Kind == lex.Word && a.tokens[at].mentions() == 0 && test(t) {
			return t
		}
	}
	return nil
}
