// Package evidence defines Countersign's formats: records, their digests, and the receipts that
// bind claims to sources and runs. Start with Record and Header, then Receipt; kind.go lists the
// kinds of record. It does no I/O and reads no clock. docs/format.md specifies every byte that it
// produces.
package evidence

import (
	"encoding/hex"
	"fmt"
	"hash"
	"sync"

	"lukechampine.com/blake3"
)

// A Digest is a BLAKE3 hash made for one Purpose.
type Digest [32]byte

// A Purpose is a digest's domain separation string. Each use has its own, so a digest made for one
// use is never valid for another.
type Purpose string

// Every purpose that appears in a record or is needed to verify one.
const (
	OfHeader    Purpose = "countersign/1 header"
	OfBody      Purpose = "countersign/1 body"
	OfContent   Purpose = "countersign/1 content"
	OfDocument  Purpose = "countersign/1 document"
	OfClaim     Purpose = "countersign/1 claim"
	OfManifest  Purpose = "countersign/1 manifest"
	OfExecution Purpose = "countersign/1 execution"
	OfReceipt   Purpose = "countersign/1 receipt"
	OfStatement Purpose = "countersign/1 statement"
	OfBatch     Purpose = "countersign/1 batch"
	OfGrant     Purpose = "countersign/1 grant"
	OfCondition Purpose = "countersign/1 condition"
	OfFinding   Purpose = "countersign/1 finding"
	OfPasskey   Purpose = "countersign/1 passkey"
	OfPolicy    Purpose = "countersign/1 policy"
	OfToken     Purpose = "countersign/1 token"
)

// A Hasher is 18 KB, too much to allocate for each record.
var hashers = sync.Pool{New: func() any { return blake3.New(len(Digest{}), nil) }}

// Sum returns BLAKE3(purpose || 0x00 || parts...).
func (p Purpose) Sum(parts ...[]byte) (d Digest) {
	h := hashers.Get().(*blake3.Hasher)
	defer hashers.Put(h)
	h.Reset()
	_, _ = h.Write(append([]byte(p), 0)) // a hash's Write never fails
	for _, part := range parts {
		_, _ = h.Write(part)
	}
	h.Sum(d[:0])
	return d
}

// NewHash returns a hash that gives the same as Sum, for data that comes in pieces.
func (p Purpose) NewHash() hash.Hash {
	h := blake3.New(len(Digest{}), nil)
	_, _ = h.Write(append([]byte(p), 0))
	return h
}

func (d Digest) String() string { return hex.EncodeToString(d[:]) }

// MarshalText gives the digest in hexadecimal.
func (d Digest) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, d[:]), nil }

// UnmarshalText reads what MarshalText wrote.
func (d *Digest) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(d)) {
		return fmt.Errorf("a digest is %d hexadecimal digits", hex.EncodedLen(len(d)))
	}
	_, err := hex.Decode(d[:], text)
	return err
}
