package visible

import "testing"

func TestLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                           "",
		"Gross pay: €5 200, 給与 🙂":    "Gross pay: €5 200, 給与 🙂",
		"pay \u202e0001\u202c now":   "pay <U+202E>0001<U+202C> now",
		"\u200b\u2066\ufeff":         "<U+200B><U+2066><U+FEFF>",
		"a\U000e0041\ufe0f\u3164b":   "a<U+E0041><U+FE0F><U+3164>b",
		"\x1b[2Kok\rno\x7f\u0085":    "<U+001B>[2Kok<U+000D>no<U+007F><U+0085>",
		"one\r\ntwo\tthree\xffעברית": "one<U+000A>two\tthree\uFFFDעברית",
	} {
		if got := Line(text); got != want {
			t.Errorf("Line(%q) = %q, want %q", text, got, want)
		}
	}
}
