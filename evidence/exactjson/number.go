package exactjson

import (
	"errors"
	"strconv"
	"strings"
)

const (
	maxPlainExponent = 20
	maxExponent      = 999_999_999_999_999_999
)

var errExponent = errors.New("a number's exponent has more than 18 digits")

// appendNumber appends the canonical spelling of a valid JSON number. It only moves digits
// about, so the work follows the length of the text and not the size of the number.
func appendNumber(out []byte, number string) ([]byte, error) {
	mantissa, negative := strings.CutPrefix(number, "-")
	written := "0"
	if i := strings.IndexAny(mantissa, "eE"); i >= 0 {
		mantissa, written = mantissa[:i], mantissa[i+1:]
	}
	whole, fraction, _ := strings.Cut(mantissa, ".")
	padded := strings.TrimLeft(whole+fraction, "0")
	digits := strings.TrimRight(padded, "0")
	if digits == "" {
		return append(out, '0'), nil
	}

	// 63 bits leave room to add the shift without overflow.
	exponent, err := strconv.ParseInt(written, 10, 63)
	exponent += int64(len(padded) - len(digits) - len(fraction))
	if err != nil || exponent < -maxExponent || exponent > maxExponent {
		return nil, errExponent
	}

	if negative {
		out = append(out, '-')
	}
	if exponent < -maxPlainExponent || exponent > maxPlainExponent {
		return strconv.AppendInt(append(out, digits+"e"...), exponent, 10), nil
	}
	switch point := len(digits) + int(exponent); {
	case exponent >= 0:
		return append(out, digits+strings.Repeat("0", int(exponent))...), nil
	case point > 0:
		return append(out, digits[:point]+"."+digits[point:]...), nil
	default:
		return append(out, "0."+strings.Repeat("0", -point)+digits...), nil
	}
}
