package ledger

import (
	"context"
	"encoding/base64"
	"strconv"

	"golang.org/x/mod/sumdb/tlog"

	"countersign/evidence"
)

// Proof returns an inclusion proof of the last record, in the format of c2sp.org/tlog-proof. Every write needs
// one, and the formats library takes four times as long to spell it out.
func (c *Commit) Proof() (string, error) {
	index := c.Last().Index
	path, err := tlog.ProveRecord(c.size, index, c.hashes)
	text := append(make([]byte, 0, 2048), "c2sp.org/tlog-proof@v1\nindex "...)
	text = append(strconv.AppendInt(text, index, 10), '\n')
	for _, hash := range path {
		text = append(base64.StdEncoding.AppendEncode(text, hash[:]), '\n')
	}
	return string(append(append(text, '\n'), c.Checkpoint...)), err
}

// Prove returns a C2SP tlog-proof of a stored record, under the latest checkpoint.
func (l *Ledger) Prove(ctx context.Context, r *evidence.Record) (string, error) {
	head, err := l.store.Head(ctx)
	if err != nil {
		return "", err
	}
	return (&Commit{
		Records: []*evidence.Record{r}, Checkpoint: head.Checkpoint, size: head.Size, hashes: l.store.Hashes(ctx),
	}).Proof()
}
