package align

import (
	"slices"

	"countersign/evidence/support/internal/layout"
)

// sieve passes over the records that cannot hold a label, without reading them. It knows only the
// first three letters of each word that could spell each required term.
type sieve struct {
	terms    [1 << 15]uint8
	required uint8
}

func prefix(word string) (hash int) {
	for i := range 3 {
		hash <<= 5
		if i < len(word) && isLetter(word[i]) {
			hash |= int(word[i] & 31)
		} else {
			word = ""
		}
	}
	return hash
}

func isLetter(b byte) bool { return b|' ' >= 'a' && b|' ' <= 'z' }

// require adds a term. Past eight, the sieve just gets no finer.
func (s *sieve) require(spellings []string) {
	bit := s.required + 1
	if slices.ContainsFunc(spellings, func(word string) bool { return prefix(word) == 0 }) {
		return
	}
	for _, spelling := range spellings {
		s.terms[prefix(spelling)] |= bit
	}
	s.required |= bit
}

func (s *sieve) passes(r layout.Record) bool {
	seen := s.scan(r.Heading)
	for _, cell := range r.Cells {
		seen |= s.scan(cell.Label) | s.scan(cell.Text)
	}
	return seen == s.required
}

func (s *sieve) scan(text string) (seen uint8) {
	for i := range len(text) {
		if isLetter(text[i]) && (i == 0 || !isLetter(text[i-1]) || text[i] < 'a' && text[i-1] >= 'a') {
			seen |= s.terms[prefix(text[i:])]
		}
	}
	return seen
}
