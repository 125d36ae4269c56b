package search

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// plainLetters has the Latin letters that Unicode does not split into a letter and an accent.
var plainLetters = strings.NewReplacer(
	"ł", "l", "ø", "o", "đ", "d", "ð", "d", "ħ", "h", "ı", "i", "ŧ", "t", "æ", "ae", "œ", "oe", "þ", "th")

// foldCase drops the difference between capital and small letters, and no other.
func foldCase(text string) string { return norm.NFC.String(cases.Fold().String(text)) }

// fold drops the differences of case, accent, width and spacing.
func fold(text string) string {
	bare := strings.Map(func(r rune) rune {
		if 0x300 <= r && r <= 0x36f { // in other scripts than these, a mark is part of the letter
			return -1
		}
		return r
	}, norm.NFKD.String(text))
	return strings.Join(strings.Fields(plainLetters.Replace(foldCase(bare))), " ")
}

// apostrophes are the characters that people type in names such as O'Brien.
const apostrophes = "'’‘ʼʻ`´＇"

// The ways to read an apostrophe. A search drops it, and the index has both readings.
const (
	joining   rune = -1
	splitting rune = ' '
)

// split returns the folded words of a text. In scripts that are written without spaces, each character is a word.
func split(text string, apostrophe rune) []string {
	text = strings.Map(func(r rune) rune {
		if strings.ContainsRune(apostrophes, r) {
			return apostrophe
		}
		return r
	}, text)
	var spaced strings.Builder
	for _, r := range fold(text) {
		switch {
		case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			spaced.WriteString(" " + string(r) + " ")
		case unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
			spaced.WriteRune(r)
		default:
			spaced.WriteByte(' ')
		}
	}
	return strings.Fields(spaced.String())
}

func termsOf(field Field, texts []string) (terms []Term) {
	for _, text := range texts {
		terms = append(terms, Term{field, text})
	}
	return terms
}

// Words returns the terms that a search for a text asks for.
func Words(text string) []Term { return termsOf(Word, split(text, joining)) }

// spelledOut has the German and Nordic letters as people write them on a keyboard that lacks them.
var spelledOut = strings.NewReplacer("ä", "ae", "ö", "oe", "ü", "ue", "ø", "oe", "å", "aa")

// dottedLetters finds initials and abbreviations, such as J. P. and L.L.C, which people also type as one word.
var dottedLetters = regexp.MustCompile(`(?:^|\PL)((?:\pL\. ?)+\pL)(?:\PL|$)`)

var undotted = strings.NewReplacer(".", "", " ", "")

// indexWords returns the terms by which a text is found.
func indexWords(text string) (terms []Term) {
	spellings := []string{text}
	if folded := foldCase(text); spelledOut.Replace(folded) != folded {
		spellings = append(spellings, spelledOut.Replace(folded))
	}
	for _, letters := range dottedLetters.FindAllStringSubmatch(text, -1) {
		spellings = append(spellings, undotted.Replace(letters[1]))
	}
	for _, spelling := range spellings {
		if terms = append(terms, Words(spelling)...); strings.ContainsAny(text, apostrophes) {
			terms = append(terms, termsOf(Word, split(spelling, splitting))...)
		}
	}
	return terms
}

// ApproverTerm says that someone decided, who is given by their id or by any words of their name.
func ApproverTerm(person string) Term { return approverTerm(split(person, joining)) }

func approverTerm(words []string) Term {
	return Term{Approver, strings.Join(slices.Sorted(slices.Values(words)), " ")}
}

// maxNameWords bounds the subsets of a name. A longer one is found by its first and last words, each word, or all.
const maxNameWords = 6

// indexApprover returns a term for each subset of a name's words. With a term for each word, "Ada Chen" would find
// what Ada Lee and Bo Chen signed together.
func indexApprover(name string) []Term {
	words, parts := split(name, joining), split(name, splitting)
	terms := append(termsOf(Approver, parts), approverTerm(words), approverTerm(parts))
	if len(words) > maxNameWords {
		words = slices.Delete(words, maxNameWords/2, len(words)-maxNameWords/2)
	}
	for subset := 1; subset < 1<<len(words); subset++ {
		var chosen []string
		for i, word := range words {
			if subset&(1<<i) != 0 {
				chosen = append(chosen, word)
			}
		}
		terms = append(terms, approverTerm(chosen))
	}
	return terms
}
