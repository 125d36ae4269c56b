// Package exactjson compares and traverses callers' JSON (RFC 8259) without rounding numbers. A
// JSON value is a Go string that holds its text. Start with Canonical.
package exactjson

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is how many arrays and objects may enclose one another.
const MaxDepth = 64

// ErrTooDeep refuses a value that is nested deeper than MaxDepth.
var ErrTooDeep = fmt.Errorf("JSON is nested more than %d deep", MaxDepth)

// Canonical returns the one spelling of v that every equal value shares:
//
//   - There is no white space, and members are sorted by the UTF-8 bytes of their decoded names.
//   - A string escapes only the quotation mark, the backslash and U+0000 to U+001F: as
//     \b, \t, \n, \f or \r where one exists, and otherwise as \u00xx in lower case.
//   - Zero is 0. Any other number is ±D × 10^E for one integer D that does not end in 0. It is
//     written in plain decimals if -20 ≤ E ≤ 20 (5200, -0.1), and otherwise as DeE (15e-30).
//
// It refuses malformed JSON, duplicate names, invalid UTF-8, lone surrogates, nesting deeper
// than MaxDepth, and a number whose E has more than 18 digits.
func Canonical(v string) (string, error) {
	out, err := readWhole(v, func(dec *jsontext.Decoder) ([]byte, error) {
		return appendValue(make([]byte, 0, len(v)), dec)
	})
	return string(out), err
}

// Setting a decoder up costs more than reading a small value.
var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// readWhole reads one value, which must be all of v.
func readWhole[T any](v string, read func(*jsontext.Decoder) (T, error)) (none T, _ error) {
	dec := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(dec)
	dec.Reset(strings.NewReader(v))
	value, err := read(dec)
	switch {
	case errors.Is(err, io.EOF):
		return none, errors.New("there is no JSON value")
	case err != nil:
		return none, err
	case strings.TrimLeft(v[dec.InputOffset():], whiteSpace) != "":
		return none, fmt.Errorf("text follows the JSON value, after byte %d", dec.InputOffset())
	}
	return value, nil
}

// beginValue reads a value's first token.
func beginValue(dec *jsontext.Decoder) (jsontext.Token, error) {
	token, err := dec.ReadToken()
	if err == nil && dec.StackDepth() > MaxDepth {
		err = ErrTooDeep
	}
	return token, err
}

// Equal reports whether a and b differ only in member order, white space, escapes or the
// spelling of the same exact number. A value that Canonical refuses equals nothing.
func Equal(a, b string) bool {
	canonicalA, err := Canonical(a)
	if err != nil {
		return false
	}
	if a == b {
		return true
	}
	canonicalB, err := Canonical(b)
	return err == nil && canonicalA == canonicalB
}

const whiteSpace = " \t\r\n"

func appendValue(out []byte, dec *jsontext.Decoder) ([]byte, error) {
	token, err := beginValue(dec)
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		return appendObject(out, dec)
	case '[':
		return appendArray(out, dec)
	case '"':
		return jsontext.AppendQuote(out, token.String())
	case '0':
		return appendNumber(out, token.String())
	}
	return append(out, token.String()...), nil
}

func appendArray(out []byte, dec *jsontext.Decoder) (_ []byte, err error) {
	out = append(out, '[')
	for i := 0; dec.PeekKind() != ']'; i++ {
		if i > 0 {
			out = append(out, ',')
		}
		if out, err = appendValue(out, dec); err != nil {
			return nil, err
		}
	}
	_, err = dec.ReadToken()
	return append(out, ']'), err
}

func appendObject(out []byte, dec *jsontext.Decoder) (_ []byte, err error) {
	type member struct {
		name  string
		value []byte
	}
	var members []member
	for dec.PeekKind() != '}' {
		token, err := dec.ReadToken()
		if err != nil {
			return nil, err
		}
		m := member{name: token.String()}
		if m.value, err = appendValue(nil, dec); err != nil {
			return nil, err
		}
		members = append(members, m)
	}
	slices.SortFunc(members, func(a, b member) int { return strings.Compare(a.name, b.name) })

	out = append(out, '{')
	for i, m := range members {
		if i > 0 {
			out = append(out, ',')
		}
		if out, err = jsontext.AppendQuote(out, m.name); err != nil {
			return nil, err
		}
		out = append(append(out, ':'), m.value...)
	}
	_, err = dec.ReadToken()
	return append(out, '}'), err
}
