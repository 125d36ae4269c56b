package store

import (
	"golang.org/x/mod/sumdb/tlog"

	"countersign/evidence"
)

// A Leaf is a record with the tree hashes that it completes.
type Leaf struct {
	*evidence.Record
	Hashes []tlog.Hash
}

var insertRecords = newInserter("records", "idx", "stream", "position", "kind", "hashes", "header", "body")

// Append adds records to the log.
func (tx *Tx) Append(leaves []Leaf) error {
	values := make([]any, 0, len(leaves)*insertRecords.columns)
	for _, l := range leaves {
		hashes := make([]byte, 0, len(l.Hashes)*tlog.HashSize)
		for _, h := range l.Hashes {
			hashes = append(hashes, h[:]...)
		}
		values = append(values, l.Index, l.Stream[:], l.Position, string(l.Kind), hashes, l.RawHeader, l.RawBody)
	}
	return tx.insert(insertRecords, values)
}

// Erase removes a stream's documents, and its bodies before a position. The parts of large documents become loose, and
// are left to Scrub, since overwriting them all here would hold up every write for seconds.
func (tx *Tx) Erase(stream evidence.StreamID, before int64) error {
	if err := tx.exec("UPDATE records SET body = NULL WHERE stream = ? AND position < ?", stream, before); err != nil {
		return err
	}
	return tx.exec("DELETE FROM documents WHERE stream = ?", stream)
}
