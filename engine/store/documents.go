package store

import (
	"context"
	"database/sql"
	"fmt"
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

const dropLooseParts = "DELETE FROM document_parts WHERE NOT EXISTS (SELECT 1 FROM documents d " +
	"WHERE d.stream = document_parts.stream AND d.digest = document_parts.digest)"

// DropLooseParts removes the parts that belong to no stored document. That only slows a write that is under way,
// whose AddDocument stores them again.
func (tx *Tx) DropLooseParts() error { return tx.exec(dropLooseParts) }

// DropLoosePartsOf is DropLooseParts for one document.
func (tx *Tx) DropLoosePartsOf(d Document) error {
	return tx.exec(dropLooseParts+" AND stream = ? AND digest = ?", d.Source, d.Digest)
}

// Is reports whether both are the same document of the same source.
func (d Document) Is(other Document) bool {
	return d.Source == other.Source && d.Digest == other.Digest
}

// Document returns a source's document, checked against its digest.
func (s *Store) Document(
	ctx context.Context, source evidence.StreamID, digest evidence.Digest,
) (data []byte, err error) {
	const query = "SELECT data, (SELECT CAST(coalesce(sum(length(data)), 0) AS BIGINT) FROM document_parts" +
		ofDocument + ") FROM documents" + ofDocument
	var inParts int
	_, err = s.row(ctx, query, []any{source[:], digest[:], source[:], digest[:]}, &data, &inParts)
	if err == nil && inParts > 0 {
		data = slices.Grow(data, inParts)
		err = s.each(ctx, "SELECT data FROM document_parts"+ofDocument+" ORDER BY number", []any{source[:], digest[:]},
			func(rows *sql.Rows) error {
				var part sql.RawBytes
				err := rows.Scan(&part)
				data = append(data, part...)
				return err
			})
	}
	if err == nil && evidence.OfDocument.Sum(data) != digest {
		err = fmt.Errorf("document %s of stream %s is missing or was altered", digest, source)
	}
	return data, err
}
