package store

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"io"
	"slices"

	"countersign/evidence"
)

// A Document is the original or the text of a version of a source.
type Document struct {
	Source evidence.StreamID
	Digest evidence.Digest
	Data   []byte
}

// PartBytes is the most of a document that is written to one row.
const PartBytes = 2 << 20

// A Part is a piece of a large document. It can be stored ahead of its document, in a transaction of its own, so
// that no transaction is long. Until the document follows, the part is loose: nothing reads it, and it may be dropped.
type Part struct {
	of     Document
	number int
	Data   []byte
}

// beginning returns what the document's own row holds.
func (d Document) beginning() []byte { return d.Data[:min(len(d.Data), PartBytes)] }

// Parts returns what follows the document's first PartBytes.
func (d Document) Parts() (parts []Part) {
	for data := range slices.Chunk(d.Data[len(d.beginning()):], PartBytes) {
		parts = append(parts, Part{d, len(parts) + 1, data})
	}
	return parts
}

const ofDocument = " WHERE stream = ? AND digest = ?"

// AddPart stores a part, unless it or its whole document is there already.
func (tx *Tx) AddPart(p Part) error {
	const query = "SELECT 1 FROM documents" + ofDocument +
		" UNION ALL SELECT 1 FROM document_parts" + ofDocument + " AND number = ?"
	source, digest := p.of.Source, p.of.Digest
	if stored, err := tx.row(query, []any{source, digest, source, digest, p.number}, new(int)); stored || err != nil {
		return err
	}
	return tx.exec("INSERT INTO document_parts VALUES (?, ?, ?, ?)", source, digest, p.number, p.Data)
}

// AddDocument stores a document with whichever of its parts are missing, unless its source already has it.
func (tx *Tx) AddDocument(d Document) error {
	for _, p := range d.Parts() {
		if err := tx.AddPart(p); err != nil {
			return err
		}
	}
	return tx.exec("INSERT INTO documents VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
		d.Source, d.Digest, present(d.beginning()))
}

const (
	hasDocument = "EXISTS (SELECT 1 FROM documents d " +
		"WHERE d.stream = document_parts.stream AND d.digest = document_parts.digest)"
	looseParts     = " FROM document_parts WHERE NOT " + hasDocument
	dropLooseParts = "DELETE" + looseParts
)

// DropLoosePartsOf is Store.DropLooseParts for one document.
func (tx *Tx) DropLoosePartsOf(d Document) error {
	return tx.exec(dropLooseParts+" AND stream = ? AND digest = ?", d.Source, d.Digest)
}

// DropLooseParts removes the parts that belong to no stored document, a transaction each, so that other writes pass
// between them. That only slows an upload that is under way, whose AddDocument stores them again.
func (s *Store) DropLooseParts(ctx context.Context) error {
	var keys [][]any
	err := s.each(ctx, "SELECT stream, digest, number"+looseParts, nil, func(rows *sql.Rows) error {
		key := make([]any, 3)
		keys = append(keys, key)
		return rows.Scan(&key[0], &key[1], &key[2])
	})
	if err != nil {
		return err
	}
	for _, key := range keys {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := s.Write(ctx, func(tx *Tx) error {
			return tx.exec(dropLooseParts+" AND stream = ? AND digest = ? AND number = ?", key...)
		}); err != nil {
			return err
		}
		s.Settle(ctx)
	}
	return nil
}

// Is reports whether both are the same document of the same source.
func (d Document) Is(other Document) bool {
	return d.Source == other.Source && d.Digest == other.Digest
}

// Document returns a source's document, checked against its digest.
func (s *Store) Document(ctx context.Context, source evidence.StreamID, digest evidence.Digest) ([]byte, error) {
	var data bytes.Buffer
	err := s.CopyDocument(ctx, source, digest, func(size int) io.Writer {
		data.Grow(size)
		return &data
	})
	if err != nil {
		return nil, err
	}
	return data.Bytes(), nil
}

// CopyDocument writes a source's document, a part at a time, to the writer that begin returns for its size. The last
// part is written only if the whole matches its digest. No read stays open while a slow writer is waited for.
func (s *Store) CopyDocument(
	ctx context.Context, source evidence.StreamID, digest evidence.Digest, begin func(size int) io.Writer,
) error {
	const first = "SELECT data, (SELECT CAST(coalesce(sum(length(data)), 0) AS BIGINT) FROM document_parts" +
		ofDocument + ") FROM documents" + ofDocument
	const next = "SELECT data FROM document_parts" + ofDocument + " AND number = ? AND " + hasDocument
	var part []byte
	var left int
	found, err := s.row(ctx, first, []any{source[:], digest[:], source[:], digest[:]}, &part, &left)
	if err != nil {
		return err
	}
	to, sum := begin(len(part)+left), evidence.OfDocument.NewHash()
	for number := 1; found; number++ {
		if sum.Write(part); left <= 0 && evidence.Digest(sum.Sum(nil)) != digest {
			break
		}
		if _, err := to.Write(part); err != nil || left <= 0 {
			return err
		}
		if found, err = s.row(ctx, next, []any{source[:], digest[:], number}, &part); err != nil {
			return err
		}
		left -= len(part)
	}
	return fmt.Errorf("document %s of stream %s is missing or was altered", digest, source)
}
