package support

import (
	"slices"

	"countersign/evidence/support/internal/align"
	"countersign/evidence/support/internal/layout"
	"countersign/evidence/support/internal/lex"
)

// maxSpans is more places than a person will read.
const maxSpans = 20

// Conflicts returns the first places in another document that give a different value for the
// quantity that a named claim states. It prefers silence to a false alarm: a figure must carry the
// claim's whole label and no further qualifier. The text's layout is recognised from the text itself.
func Conflicts(name, claim, valueJSON string, text, _ string) (spans []Span) {
	if tooLarge(name+claim, nil) {
		return nil
	}
	var isValue func(*lex.Token) bool
	if number, ok := parseNumber(valueJSON); ok {
		isValue = func(t *lex.Token) bool { return t.Figure != nil && t.Figure.Value != nil && t.Reads(number) }
	} else if value, ok := parseString(valueJSON); ok {
		own := read(value, false).Tokens
		isValue = func(t *lex.Token) bool {
			return slices.ContainsFunc(own, func(v lex.Token) bool {
				return v.Key == t.Key && (v.Figure == nil || t.Figure != nil && v.Figure.Day == t.Figure.Day && (v.Figure.Value == nil || t.Figure.Value != nil && t.Reads(v.Figure.Value)))
			})
		}
	} else {
		return nil
	}
	subject := align.NewSubject(name, claim, isValue, lex.DayFirst(text))
	if subject == nil {
		return nil
	}
	for r := range layout.Records(text) {
		if subject.DiffersIn(r) {
			if spans = append(spans, Span{r.Start, r.End}); len(spans) == maxSpans {
				break
			}
		}
	}
	return spans
}
