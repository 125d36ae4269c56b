package verify

import (
	"fmt"
	"io"

	"countersign/evidence"
)

// documents reads source contents, checks each against its digest, and keeps
// the recent ones within a fixed amount of memory.
type documents struct {
	records Records
	sound   map[evidence.Digest]bool
	recent  map[evidence.Digest][]byte
	held    int
}

const maxHeldDocuments = 24 << 20

func (d *documents) read(digest evidence.Digest) ([]byte, error) {
	if data, ok := d.recent[digest]; ok {
		return data, nil
	}
	data, err := d.records.Document(digest)
	if err != nil {
		return nil, err
	}
	if evidence.OfDocument.Sum(data) != digest {
		return nil, altered(digest)
	}
	if d.held += len(data); d.recent == nil || d.held > maxHeldDocuments {
		d.recent, d.held = map[evidence.Digest][]byte{}, len(data)
	}
	d.recent[digest], d.sound[digest] = data, true
	return data, nil
}

// CopyDocument streams one of a verified bundle's documents to w from its file,
// which must still be open. It fails afterwards if the digest does not match.
func (r *Report) CopyDocument(w io.Writer, digest evidence.Digest) error {
	data, err := r.file.OpenDocument(digest)
	if err != nil {
		return err
	}
	sum, err := evidence.OfDocument.SumOf(io.TeeReader(data, w))
	if err == nil && sum != digest {
		return altered(digest)
	}
	return err
}

func altered(digest evidence.Digest) error {
	return fmt.Errorf("document %s was altered: it does not match its digest", digest)
}
