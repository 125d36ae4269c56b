package store

import (
	"context"
	"errors"
	"math/bits"
	"strings"

	"golang.org/x/mod/sumdb/tlog"

	"countersign/evidence"
)

// Head is the end of the log.
type Head struct {
	Size       int64
	Checkpoint []byte
	LogTime    evidence.Time // of the last record
	WallTime   evidence.Time // what the machine's clock said then
}

const selectHead = "SELECT size, checkpoint, log_time, wall_time FROM head"

// Head returns the end of the log as this transaction finds it.
func (tx *Tx) Head() (h Head, err error) {
	_, err = tx.row(selectHead, nil, &h.Size, &h.Checkpoint, &h.LogTime, &h.WallTime)
	return h, err
}

// SetHead moves the end of the log.
func (tx *Tx) SetHead(h Head) error {
	return tx.exec("UPDATE head SET size = ?, checkpoint = ?, log_time = ?, wall_time = ?", h.Size, h.Checkpoint, int64(h.LogTime), int64(h.WallTime))
}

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
	return tx.exec("INSERT INTO documents VALUES (?, ?, ?) ON CONFLICT DO NOTHING", d.Source[:], d.Digest[:], d.Data)
}

// Erase removes a stream's documents, and its bodies before a position.
func (tx *Tx) Erase(stream evidence.StreamID, before int64) error {
	return errors.Join(
		tx.exec("UPDATE records SET body = NULL WHERE stream = ? AND position < ?", stream[:], before),
		tx.exec("DELETE FROM documents WHERE stream = ?", stream[:]),
	)
}

// Scrub removes what an erasure leaves behind in the write-ahead log.
func (s *Store) Scrub(ctx context.Context) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	var busy, frames, moved int
	err := s.db.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &moved)
	if err == nil && busy != 0 {
		return errors.New("a long read keeps the write-ahead log from being emptied")
	}
	return err
}
