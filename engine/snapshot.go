package engine

import (
	"context"
	"errors"
	"io"
	"slices"

	"golang.org/x/mod/sumdb/tlog"

	"countersign/engine/fair"
	"countersign/engine/store"
	"countersign/evidence"
	"countersign/evidence/bundle"
	"countersign/evidence/history"
	"countersign/verify"
)

// A Snapshot is the stored records of some streams under one checkpoint. It implements
// verify.Records, and keeps only their indexes and one page of records in memory.
type Snapshot struct {
	ctx        context.Context
	store      *store.Store
	copying    *fair.Pool
	checkpoint []byte
	size       int64
	hashes     tlog.HashReader

	indexes   []int64
	rows      *store.RowList
	heads     map[int64]bool // the records that get a proof; nil for all
	documents []history.DocumentRef
	err       error // set if the store was out of reach, which says nothing about the records
}

// SnapshotOf takes the streams' records before a log index, with the documents
// of the first stream's case.
func (e *Core) SnapshotOf(
	ctx context.Context, w history.World, checkpoint []byte, before int64, streams []evidence.StreamID,
) (*Snapshot, error) {
	tree, _, err := evidence.CheckpointTree(checkpoint)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{
		ctx: ctx, store: e.store, checkpoint: checkpoint, size: tree.N, hashes: e.store.Hashes(ctx), heads: map[int64]bool{},
		copying: e.pools.copying, documents: history.Documents(w, w.Stream(streams[0]).Case, before),
	}
	for _, id := range streams {
		indexes, err := e.store.Indexes(ctx, id, before)
		if err != nil {
			return nil, err
		}
		if len(indexes) > 0 {
			s.indexes, s.heads[indexes[len(indexes)-1]] = append(s.indexes, indexes...), true
		}
	}
	slices.Sort(s.indexes)
	s.rows = e.store.RowsAt(ctx, s.indexes)
	return s, nil
}

// VerifyCase runs the offline verifier on the stored records of a case and of
// all that it relies on. It trusts only a log key that this process holds, and
// applies no access rule.
func (e *Core) VerifyCase(ctx context.Context, stream evidence.StreamID) (*verify.Report, error) {
	// Read the head before the view, so that the view has every stream that the checkpoint's records
	// rely on.
	head, err := e.store.Head(ctx)
	if err != nil {
		return nil, err
	}
	v, err := e.view(ctx)
	if err != nil {
		return nil, err
	}
	streams := append([]evidence.StreamID{stream}, history.Closure(v, v.Stream(stream), evidence.LogStream)...)
	s, err := e.SnapshotOf(ctx, v, head.Checkpoint, head.Size, streams)
	if err := errors.Join(err, v.Err()); err != nil {
		return nil, err
	}
	var logKey string
	for _, key := range v.Stream(evidence.LogStream).Log.Keys {
		if key.Index < head.Size {
			logKey = key.Content.Key
		}
	}
	if _, err := e.keys.Signer(logKey); err != nil {
		return nil, err
	}
	report := verify.Case(s, s.checkpoint, verify.Trust{LogKey: logKey})
	return report, s.err
}

// Len returns the number of entries.
func (s *Snapshot) Len() int { return len(s.indexes) }

// Entry returns the ith entry, in log order.
func (s *Snapshot) Entry(i int) (bundle.Entry, error) {
	row, err := s.rows.Row(i)
	entry := bundle.Entry{Header: row.Header, Body: row.Body}
	if err == nil && (s.heads == nil || s.heads[row.Index]) {
		entry.Proof, err = tlog.ProveRecord(s.size, row.Index, s.hashes)
	}
	return entry, s.note(err)
}

func (s *Snapshot) note(err error) error {
	if s.err == nil && (errors.Is(err, store.ErrUnavailable) || s.ctx.Err() != nil) {
		s.err = err
	}
	return err
}

// Document returns the stored document with that digest.
func (s *Snapshot) Document(digest evidence.Digest) ([]byte, error) {
	i, found := slices.BinarySearchFunc(s.documents, digest, func(ref history.DocumentRef, d evidence.Digest) int {
		return slices.Compare(ref.Digest[:], d[:])
	})
	if !found {
		return nil, errors.New("the case has no such document")
	}
	data, err := s.store.Document(s.ctx, s.documents[i].Source, digest)
	return data, s.note(err)
}

// WriteBundle writes the snapshot with a proof for every record, and for each earlier size of the log in since.
// Bodies may be absent only if the case was erased before the snapshot.
func (s *Snapshot) WriteBundle(w io.Writer, since []int64, erased bool) error {
	return s.copying.Produce(s.ctx, w, func(w io.Writer) error { return s.writeBundle(w, since, erased) })
}

func (s *Snapshot) writeBundle(w io.Writer, since []int64, erased bool) error {
	s.heads = nil
	out := bundle.NewWriter(w, bundle.Opening{
		Checkpoint: string(s.checkpoint), Entries: int64(s.Len()), Consistencies: int64(len(since)),
		Documents: int64(len(s.documents)),
	})
	for i := range s.Len() {
		entry, err := s.Entry(i)
		if err == nil && len(entry.Body) == 0 && !erased {
			err = errors.New("a record has lost its body: the case was erased during its export, or the store is damaged")
		}
		if err == nil {
			err = out.Entry(entry)
		}
		if err != nil {
			return err
		}
	}
	for _, size := range since {
		root, rootErr := tlog.TreeHash(size, s.hashes)
		proof, err := tlog.ProveTree(s.size, size, s.hashes)
		if err := errors.Join(rootErr, err,
			out.Consistency(bundle.Consistency{Size: size, Root: root, Proof: proof})); err != nil {
			return err
		}
	}
	for _, ref := range s.documents {
		begin := func(size int) io.Writer { return out.BeginDocument(ref.Digest, size) }
		if err := s.store.CopyDocument(s.ctx, ref.Source, ref.Digest, begin); err != nil {
			return err
		}
	}
	return out.Flush()
}
