package bundle

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"io"
	"math"

	"countersign/evidence"
)

// A Writer streams a bundle. The caller writes the items in the file's order,
// then calls Flush, which reports the first error.
type Writer struct{ out *bufio.Writer }

// NewWriter starts a bundle, of the current format unless the opening gives another.
func NewWriter(w io.Writer, opening Opening) *Writer {
	opening.Magic, opening.Format = Magic, cmp.Or(opening.Format, evidence.FormatVersion)
	bw := &Writer{bufio.NewWriterSize(w, 64<<10)}
	_ = bw.item(evidence.Encode(&opening)) // the buffer keeps its first error
	return bw
}

// Entry writes a record and its proof.
func (w *Writer) Entry(e Entry) error { return w.item(evidence.Encode(&e)) }

// Consistency writes a consistency proof.
func (w *Writer) Consistency(c Consistency) error { return w.item(evidence.Encode(&c)) }

// Document writes a document.
func (w *Writer) Document(d Document) error {
	_, err := w.BeginDocument(d.Digest, len(d.Data)).Write(d.Data)
	return err
}

// BeginDocument starts a document. The caller then writes exactly size bytes of it to the returned writer.
func (w *Writer) BeginDocument(digest evidence.Digest, size int) io.Writer {
	_, _ = w.out.Write(append(byteStringHead(len(digest)+size), digest[:]...)) // the buffer keeps its first error
	return w.out
}

// Flush ends the bundle.
func (w *Writer) Flush() error { return w.out.Flush() }

func (w *Writer) item(data []byte) error {
	_, _ = w.out.Write(byteStringHead(len(data)))
	_, err := w.out.Write(data)
	return err
}

// byteStringHead is the shortest CBOR head of a byte string. Items have at
// least 24 bytes, so the length always follows the first byte.
func byteStringHead(size int) []byte {
	switch {
	case size <= math.MaxUint8:
		return []byte{0x58, byte(size)}
	case size <= math.MaxUint16:
		return binary.BigEndian.AppendUint16([]byte{0x59}, uint16(size))
	}
	return binary.BigEndian.AppendUint32([]byte{0x5a}, uint32(size))
}
