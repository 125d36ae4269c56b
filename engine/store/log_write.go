package store

import (
	"context"
	"math/bits"
	"strings"

	"golang.org/x/mod/sumdb/tlog"

	"countersign/evidence"
)

// A Leaf is a record with the tree hashes that it completes.
type Leaf struct {
	*evidence.Record
	Hashes []tlog.Hash
}

// insertRecords holds statements for 1, 2, 4, ... rows. Inserting many rows in
// one statement is nearly three times as fast.
var insertRecords = func() (statements [6]string) {
	for i := range statements {
		statements[i] = "INSERT INTO records (idx, stream, position, kind, hashes, header, body) VALUES " +
			strings.TrimSuffix(strings.Repeat("(?,?,?,?,?,?,?),", 1<<i), ",")
	}
	return statements
}()

// Append adds records to the log.
func (tx *Tx) Append(leaves []Leaf) error {
	var args []any
	for len(leaves) > 0 {
		power := min(bits.Len(uint(len(leaves))), len(insertRecords)) - 1
		args = args[:0]
		for _, l := range leaves[:1<<power] {
			hashes := make([]byte, 0, len(l.Hashes)*tlog.HashSize)
			for _, h := range l.Hashes {
				hashes = append(hashes, h[:]...)
			}
			args = append(args, l.Index, l.Stream[:], l.Position, string(l.Kind), hashes, l.RawHeader, l.RawBody)
		}
		if err := tx.exec(insertRecords[power], args...); err != nil {
			return err
		}
		leaves = leaves[1<<power:]
	}
	return nil
}

// A Document is the original or the text of a version of a source.
type Document struct {
	Source evidence.StreamID
	Digest evidence.Digest
	Data   []byte
}

// AddDocument stores a document, unless its source already has it.
func (tx *Tx) AddDocument(d Document) error {
	return tx.exec("INSERT INTO documents VALUES (?, ?, ?) ON CONFLICT DO NOTHING", d.Source, d.Digest, present(d.Data))
}

// Erase removes a stream's documents, and its bodies before a position.
func (tx *Tx) Erase(stream evidence.StreamID, before int64) error {
	if err := tx.exec("UPDATE records SET body = NULL WHERE stream = ? AND position < ?", stream, before); err != nil {
		return err
	}
	return tx.exec("DELETE FROM documents WHERE stream = ?", stream)
}

// Scrub clears away what an erasure leaves behind: SQLite's write-ahead log, or
// PostgreSQL's dead rows.
func (s *Store) Scrub(ctx context.Context) error { return s.dialect.scrub(ctx, s) }
