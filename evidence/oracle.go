package evidence

import (
	"slices"
	"strings"
	"unicode"

	"countersign/evidence/exactjson"
)

// labelFields are the names under which an evaluation's answer key travels.
// Every run withholds them.
var labelFields = []string{"gold_answer", "gold_label", "gold_evidence", "oracle_label"}

// Withholds reports whether a run with this manifest must not see a field.
// Case and punctuation do not count: "Marital status" is marital_status.
func (m *Manifest) Withholds(field string) bool {
	same := func(name string) bool { return sameLetters(name, field) }
	return slices.ContainsFunc(labelFields, same) || slices.ContainsFunc(m.Withheld, same)
}

func sameLetters(a, b string) bool {
	letters := func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}
	a = strings.Map(letters, a)
	return a != "" && a == strings.Map(letters, b)
}

// WithheldIn returns the first withheld field that is a member name in any of
// the values, at any depth. A value that is a string of JSON, as many tools
// return, counts as that JSON.
func (m *Manifest) WithheldIn(values ...JSON) (field string, found bool) {
	for _, value := range values {
		for name := range exactjson.Names(value.Text()) {
			if m.Withholds(name) {
				return name, true
			}
		}
	}
	return "", false
}
