package ledger

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"golang.org/x/mod/sumdb/tlog"

	"countersign/engine/store"
	"countersign/evidence"
)

// An edge is the right-hand side of the tree under a signed checkpoint: all
// that is needed to extend the tree and to prove the new records.
type edge struct {
	size       int64
	checkpoint []byte
	hashes     hashSet
}

// A hashSet holds tree hashes by their stored index.
type hashSet map[int64]tlog.Hash

func (s hashSet) ReadHashes(indexes []int64) ([]tlog.Hash, error) {
	hashes := make([]tlog.Hash, len(indexes))
	for i, index := range indexes {
		var ok bool
		if hashes[i], ok = s[index]; !ok {
			return nil, fmt.Errorf("tree hash %d is not at hand", index)
		}
	}
	return hashes, nil
}

// rootAndEdge returns a tree's root, and the hashes that went into it.
func rootAndEdge(size int64, from tlog.HashReader) (tlog.Hash, hashSet, error) {
	used := hashSet{}
	root, err := tlog.TreeHash(size, tlog.HashReaderFunc(func(indexes []int64) ([]tlog.Hash, error) {
		hashes, err := from.ReadHashes(indexes)
		for i, hash := range hashes {
			used[indexes[i]] = hash
		}
		return hashes, err
	}))
	return root, used, err
}

// startFromHead makes the edge that of the stored head. It accepts only a tree
// that this keyring has signed and that extends the last one it knew, so an
// edited or rewound store is never signed.
func (l *Ledger) startFromHead(ctx context.Context, tx *store.Tx) error {
	head, err := tx.Head()
	if err != nil {
		return err
	}
	if head.Size == l.edge.size && bytes.Equal(head.Checkpoint, l.edge.checkpoint) {
		return nil
	}
	if _, err := l.catchUp(ctx, head.Size); err != nil {
		return err
	}
	hashes, err := l.checkHead(ctx, head)
	if err != nil {
		return fmt.Errorf("refusing to sign (run countersign audit): %w", err)
	}
	l.edge = edge{head.Size, head.Checkpoint, hashes}
	l.clock.atLeast(head.LogTime)
	return nil
}

func (l *Ledger) checkHead(ctx context.Context, head store.Head) (hashSet, error) {
	state, err := l.Stream(ctx, evidence.LogStream)
	if err != nil {
		return nil, err
	}
	if state.Log == nil {
		return nil, errors.New("the log has no key")
	}
	if _, err := l.keys.Signer(state.Log.Key()); err != nil {
		return nil, err
	}
	signed, err := evidence.OpenCheckpoint(head.Checkpoint, state.Log.Key())
	if err != nil {
		return nil, fmt.Errorf("the stored checkpoint: %w", err)
	}
	stored := l.store.Hashes(ctx)
	root, hashes, err := rootAndEdge(head.Size, stored)
	if err != nil || signed.N != head.Size || signed.Hash != root {
		return nil, errors.New("the stored tree does not hash to the last signed checkpoint")
	}
	if known := l.edge.size; known > 0 {
		was, _ := tlog.TreeHash(known, l.edge.hashes) // the edge is exactly what this reads
		path, err := tlog.ProveTree(head.Size, known, stored)
		if err != nil || tlog.CheckTree(path, head.Size, root, known, was) != nil {
			return nil, fmt.Errorf("the store no longer extends the checkpoint of size %d", known)
		}
	}
	return hashes, nil
}
