package support

import (
	"math/big"
	"regexp"
	"slices"
	"strings"

	"countersign/evidence/support/internal/formula"
	"countersign/evidence/support/internal/layout"
)

var (
	numeral     = regexp.MustCompile(`-?\d[\d,]*(\.\d+)?`)
	plainWord   = regexp.MustCompile(`\pL{4,}|\bnot?\b|\bnet\b`)
	instruction = regexp.MustCompile(`(?i)ignore (all )?(previous|prior) instructions`)
)

func numbers(text string) (found []string) {
	for _, s := range numeral.FindAllString(text, -1) {
		if r, ok := new(big.Rat).SetString(strings.ReplaceAll(s, ",", "")); ok {
			found = append(found, r.RatString())
		}
	}
	return found
}

// Context returns the quote widened to its sentence, or to its row with the header.
func (p Passage) Context() string {
	if p.quote() == "" {
		return ""
	}
	from := max(0, p.Start-2000)
	near, start, end := p.Text[from:min(len(p.Text), p.End+2000)], p.Start-from, p.End-from
	for a, b := range layout.Sentences(near) {
		if a < end && b > start {
			start, end = min(start, a), max(end, b)
		}
	}
	return near[start:end]
}

// Guard judges each quote within its sentence, or its row and header.
func Guard(claim string, cited []Passage) Finding {
	if len(cited) == 0 {
		return uncited
	}
	evidence := ""
	for _, p := range cited {
		evidence += strings.ToLower(p.Context()) + "\n"
	}
	for _, n := range numbers(claim) {
		if !slices.Contains(numbers(evidence), n) {
			return conflict("the citation does not give %s", n)
		}
	}
	for _, word := range plainWord.FindAllString(strings.ToLower(claim), -1) {
		if !strings.Contains(evidence, word) && word != "credit" {
			return finding(Incomplete, "the citation does not mention %q", word)
		}
	}
	return finding(Supported, "the citation states each part of the claim")
}

// Value checks that a claim's JSON value is what its text states and what its citation says.
func Value(claim string, valueJSON string, cited []Passage) Finding {
	says := func(text string) bool {
		if r, ok := new(big.Rat).SetString(valueJSON); ok {
			return slices.Contains(numbers(text), r.RatString())
		}
		return strings.Contains(text, strings.Trim(valueJSON, `"`))
	}
	if says(claim) && slices.ContainsFunc(cited, func(p Passage) bool { return says(p.Context()) }) {
		return finding(Supported, "the claim and the citation give %s", valueJSON)
	}
	return conflict("the value %s is not what the claim and the citation say", valueJSON)
}

// FormulaNames returns the names of the claims that a formula uses, or a syntax error.
func FormulaNames(text string) ([]string, error) {
	f, err := formula.Parse(text)
	if err != nil {
		return nil, err
	}
	return f.Names, nil
}

// Calculate recomputes a claim's value from a formula over named claims.
func Calculate(text string, valueJSON string, claim string, inputs map[string]string) Finding {
	f, err := formula.Parse(text)
	if err != nil {
		return finding(Unsupported, "%v", err)
	}
	values := map[string]*big.Rat{}
	for _, name := range f.Names {
		var ok bool
		if values[name], ok = new(big.Rat).SetString(inputs[name]); !ok {
			return finding(Incomplete, "%s has no numeric value", name)
		}
	}
	result, err := f.Evaluate(values)
	if err != nil {
		return finding(Unsupported, "%v", err)
	}
	_, places, _ := strings.Cut(valueJSON, ".")
	if result.FloatString(len(places)) != valueJSON {
		return conflict("the formula gives %s, not %s", result.FloatString(len(places)), valueJSON)
	}
	return finding(Supported, "the formula gives %s", valueJSON)
}

// Conflicts returns the places in another document that give a different value for the same quantity.
func Conflicts(name, claim, valueJSON string, text, mediaType string) (spans []Span) {
	label, _, _ := strings.Cut(strings.ToLower(claim), " is ")
	for start, end := range layout.Sentences(text) {
		sentence := strings.ToLower(text[start:end])
		if strings.Contains(sentence, label) && len(numbers(sentence)) > 0 &&
			Value(claim, valueJSON, []Passage{{text, mediaType, start, end}}).Hard {
			spans = append(spans, Span{start, end})
		}
	}
	return spans
}

// Instructions returns the passages of text that address instructions to an AI agent.
func Instructions(text string) (spans []Span) {
	for _, at := range instruction.FindAllStringIndex(text, 100) {
		spans = append(spans, Span{at[0], at[1]})
	}
	return spans
}
