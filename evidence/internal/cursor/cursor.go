// Package cursor decodes CBOR item by item, for a caller that knows what must come next. It accepts
// only deterministic encoding (RFC 8949, section 4.2).
package cursor

import (
	"math"
	"unicode/utf8"
)

// The CBOR major types that records use.
const (
	Unsigned   = 0
	Negative   = 1
	ByteString = 2
	TextString = 3
	Array      = 4
	Map        = 5
)

// A Cursor reads from Rest. Errors are sticky: after unexpected input it stays Broken.
type Cursor struct {
	Rest   []byte
	Broken bool
}

// Require breaks the cursor unless a condition holds.
func (c *Cursor) Require(holds bool) {
	if !holds {
		c.Broken = true
	}
}

// Take reads n bytes.
func (c *Cursor) Take(n uint64) (taken []byte) {
	if c.Require(n <= uint64(len(c.Rest))); !c.Broken {
		taken = c.Rest[:n:n]
		c.Rest = c.Rest[n:]
	}
	return taken
}

// Skip reads these bytes if they come next, and reports whether they did.
func (c *Cursor) Skip(next string) bool {
	found := !c.Broken && len(c.Rest) >= len(next) && string(c.Rest[:len(next)]) == next
	if found {
		c.Rest = c.Rest[len(next):]
	}
	return found
}

// Head reads a head in its shortest form.
func (c *Cursor) Head() (major byte, argument uint64) {
	rest := c.Rest
	if c.Require(len(rest) > 0); c.Broken {
		return 0, 0
	}
	major, info := rest[0]>>5, rest[0]&0x1f
	if info < 24 {
		c.Rest = c.Rest[1:]
		return major, uint64(info)
	}
	width := 1 << (info - 24)
	if c.Require(width <= 8 && width < len(rest)); c.Broken {
		return major, 0
	}
	for _, b := range rest[1 : 1+width] {
		argument = argument<<8 | uint64(b)
	}
	c.Rest = c.Rest[1+width:]
	c.Require(argument >= 24 && argument>>(4*width) != 0)
	return major, argument
}

// Expect reads a head of one major type, and returns its argument.
func (c *Cursor) Expect(major byte) uint64 {
	found, argument := c.Head()
	c.Require(found == major)
	return argument
}

// Tuple reads the head of an array of exactly n elements.
func (c *Cursor) Tuple(n uint64) { c.Require(c.Expect(Array) == n) }

// Int reads an integer.
func (c *Cursor) Int() int64 {
	major, argument := c.Head()
	if c.Require(major <= Negative && argument <= math.MaxInt64); major == Negative {
		return ^int64(argument)
	}
	return int64(argument)
}

// Bool reads true or false.
func (c *Cursor) Bool() bool {
	isTrue := c.Skip("\xf5")
	c.Require(isTrue || c.Skip("\xf4"))
	return isTrue
}

// Bytes reads a byte string.
func (c *Cursor) Bytes() []byte { return c.Take(c.Expect(ByteString)) }

// Fill reads a byte string of exactly the length of into.
func (c *Cursor) Fill(into []byte) {
	data := c.Bytes()
	c.Require(len(data) == len(into))
	copy(into, data)
}

// Text reads a text string.
func (c *Cursor) Text() string {
	text := c.Take(c.Expect(TextString))
	c.Require(utf8.Valid(text))
	return string(text)
}
