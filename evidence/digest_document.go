package evidence

import (
	"bytes"
	"io"

	"lukechampine.com/blake3"
)

// SumOf is Sum for data that is too large to hold in memory.
func (p Purpose) SumOf(data io.Reader) (d Digest, err error) {
	h := blake3.New(len(d), nil)
	_, _ = h.Write(append([]byte(p), 0)) // a hash's Write never fails
	_, err = io.CopyBuffer(h, data, make([]byte, 256<<10))
	h.Sum(d[:0])
	return d, err
}

// Compare orders digests by their bytes, as a bundle orders its documents.
func (d Digest) Compare(other Digest) int { return bytes.Compare(d[:], other[:]) }
