package bundle

import (
	"errors"
	"fmt"

	"golang.org/x/mod/sumdb/tlog"
)

// The CBOR major types that the framing uses.
const (
	byteString = 2
	textString = 3
	array      = 4
)

// A cursor reads CBOR heads in their shortest form. Entries are read with it,
// since a general decoder would copy each body twice.
type cursor struct {
	rest   []byte
	broken bool
}

func (c *cursor) take(n uint64) (taken []byte) {
	if c.broken = c.broken || n > uint64(len(c.rest)); !c.broken {
		taken, c.rest = c.rest[:n:n], c.rest[n:]
	}
	return taken
}

func (c *cursor) head() (major byte, argument uint64) {
	first := c.take(1)
	if c.broken {
		return 0, 0
	}
	major, info := first[0]>>5, first[0]&0x1f
	if info < 24 {
		return major, uint64(info)
	}
	width := uint64(1) << (info - 24)
	for _, b := range c.take(width) {
		argument = argument<<8 | uint64(b)
	}
	c.broken = c.broken || width > 8 || argument < 24 || argument>>(4*width) == 0 && width > 1
	return major, argument
}

// expect reads a head of one major type, and returns its argument.
func (c *cursor) expect(major byte) uint64 {
	found, argument := c.head()
	c.broken = c.broken || found != major
	return argument
}

func (c *cursor) bytes() []byte { return c.take(c.expect(byteString)) }

const maxProof = 64

var errNoEntry = errors.New("it is not a header, a body and a proof")

func parseEntry(data []byte) (e Entry, err error) {
	c := cursor{rest: data}
	members := c.expect(array)
	e.Header, e.Body = c.bytes(), c.bytes()
	hashes := c.expect(array)
	if members != 3 || hashes > maxProof {
		return Entry{}, errNoEntry
	}
	e.Proof = make([]tlog.Hash, hashes)
	for i := range e.Proof {
		hash := c.bytes()
		c.broken = c.broken || len(hash) != tlog.HashSize
		copy(e.Proof[i][:], hash)
	}
	if c.broken || len(c.rest) > 0 {
		return Entry{}, errNoEntry
	}
	return e, CheckBody(e.Body)
}

// maxElements bounds the memory that decoding a body takes: one byte in an
// array can ask for a whole struct.
const maxElements = 1 << 19

// CheckBody says why no bundle may hold a record with this body, or returns nil.
func CheckBody(body []byte) error {
	if len(body) > MaxBody {
		return fmt.Errorf("the record has more than %d MiB", MaxBody>>20)
	}
	if len(body) <= maxElements {
		return nil
	}
	var elements uint64
	for c := (cursor{rest: body}); len(c.rest) > 0; {
		switch major, argument := c.head(); major {
		case byteString, textString:
			c.take(argument)
		case array:
			elements += min(argument, maxElements+1)
		}
		if c.broken {
			return errors.New("the record is not deterministic CBOR")
		}
		if elements > maxElements {
			return fmt.Errorf("the record's lists have more than %d elements", maxElements)
		}
	}
	return nil
}
