package lex

import (
	"strings"

	"countersign/evidence/support/internal/vocab"
)

// documents are identifiers that name a kind of document or account.
var documents = map[string]*vocab.Concept{
	"401k": vocab.Named("retirement"), "403b": vocab.Named("retirement"), "457b": vocab.Named("retirement"),
}

// numbered are the words after which a number is a name, not a quantity.
var numbered = map[string]bool{
	"chapter": true, "ch": true, "zone": true, "suite": true, "apt": true, "#": true, "ending": true, "id": true, "tier": true,
}

// namesNumber reports whether the digits at i follow a word such as "line", "chapter" or "#".
func (s *Scanner) namesNumber(i int) bool {
	before := s.at(i - 1)
	if s.joined(i+1, ",") || s.joined(i+1, ".") || s.joined(i+1, "/") || s.at(i+1).Lower == "%" {
		return false
	}
	if before.Lower == "." && (s.at(i-2).Lower == "." || s.at(i-2).Lower == "no") || before.Lower == "…" ||
		before.Lower == "in" && s.at(i-2).Lower == "ending" && !isYear(s.at(i)) {
		return true
	}
	if !before.letters && before.Lower != "#" || s.at(i).start-before.end > 1 {
		return false
	}
	last := len(s.out) - 1
	return numbered[before.Lower] || last >= 0 && s.out[last].Is(vocab.Reference) && s.out[last].End == s.base+before.end
}

// identifier reads a code that mixes letters and digits, such as W-2, 401(k) or A-20917, or digits
// that are no quantity.
func (s *Scanner) identifier(i int) (next int) {
	first := s.at(i)
	prefix := first.letters && (s.at(i+1).digits && !s.at(i+1).spaced ||
		s.joined(i+1, "-") && s.at(i+2).digits && s.text[first.end-1] < 'a')
	if !first.digits && !prefix {
		return i
	}
	const longest = 12
	key := first.Lower
	for next = i + 1; next < i+longest && !s.at(next).spaced; next++ {
		p := s.at(next)
		switch {
		case p.letters && len(p.Lower) > 4:
		case p.letters || p.digits:
			key += p.Lower
			continue
		case s.joined(next, "-") && (s.at(next+1).digits || s.at(next+1).letters && len(s.at(next+1).Lower) <= 4):
			continue
		case p.Lower == "(" && s.at(next+2).Lower == ")" && len(s.at(next+1).Lower) == 1:
			key += s.at(next + 1).Lower
			next += 2
			continue
		}
		break
	}
	if concept := documents[key]; concept != nil {
		s.emit(Token{Concept: concept}, i, next)
	} else {
		s.emit(Token{Key: strings.TrimSuffix(key, "s"), Name: true}, i, next)
	}
	return next
}
