// Package visible exposes the characters that can make text look like other
// text: those that draw nothing, change direction or control a terminal.
package visible

import (
	"fmt"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

const brailleBlank = '\u2800'

func hidden(r rune) bool {
	if r < unicode.MaxASCII {
		return r < ' ' && r != '\n' && r != '\t'
	}
	return r == brailleBlank || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co, unicode.Zl, unicode.Zp,
		unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point, unicode.Noncharacter_Code_Point)
}

// Parts splits text into runs that are safe to show (false) and the code of
// each hidden character, such as U+202E (true). Line ends and tabs are safe.
func Parts(text string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		rest := strings.ToValidUTF8(strings.ReplaceAll(text, "\r\n", "\n"), "\uFFFD")
		for rest != "" {
			start := strings.IndexFunc(rest, hidden)
			if start < 0 {
				yield(rest, false)
				return
			}
			r, size := utf8.DecodeRuneInString(rest[start:])
			if start > 0 && !yield(rest[:start], false) || !yield(fmt.Sprintf("%U", r), true) {
				return
			}
			rest = rest[start+size:]
		}
	}
}

// Line returns text as one line for a terminal, with each hidden character and
// line end as its code in angle brackets.
func Line(text string) string {
	var line strings.Builder
	for part, isCode := range Parts(text) {
		if isCode {
			part = "<" + part + ">"
		}
		line.WriteString(strings.ReplaceAll(part, "\n", "<U+000A>"))
	}
	return line.String()
}
