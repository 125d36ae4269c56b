package ledger

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"golang.org/x/mod/sumdb/tlog"

	"countersign/engine/store"
	"countersign/evidence"
	"countersign/evidence/history"
)

// A batch is one transaction of the writer.
type batch struct {
	ctx    context.Context
	ledger *Ledger
	tx     *store.Tx
	time   evidence.Time

	size          int64
	hashes        hashSet // the old edge and every new hash
	leaves        []store.Leaf
	changes       map[evidence.StreamID]*change
	scopes        map[evidence.Digest]bool
	besidesEvents bool
	edge          edge // the new one, once signed
}

type change struct{ before, after *history.Stream }

// An invalidRecord is a bug: a command made a record that cannot be applied to its stream. The job's earlier records
// are already in the batch's states, so the whole batch is rolled back, and the other jobs run again.
type invalidRecord struct {
	job *job
	error
}

func newBatch(ctx context.Context, l *Ledger, tx *store.Tx, jobs int) *batch {
	b := &batch{
		ctx: ctx, ledger: l, tx: tx, time: l.Now(), size: l.edge.size, edge: l.edge,
		hashes: make(hashSet, len(l.edge.hashes)+2*jobs), leaves: make([]store.Leaf, 0, jobs),
		changes: make(map[evidence.StreamID]*change, jobs), scopes: map[evidence.Digest]bool{},
	}
	maps.Copy(b.hashes, l.edge.hashes)
	return b
}

// write adds the jobs to the batch. A refused job gets its own error and does not fail the batch.
func (b *batch) write(jobs []*job) error {
	for _, j := range jobs {
		if j.err == nil {
			j.err = b.confirm(j)
		}
		if j.err == nil {
			if err := b.add(j); err != nil {
				return err
			}
		}
	}
	if len(b.leaves) > 0 {
		if err := b.tx.Append(b.leaves); err != nil {
			return err
		}
		if err := b.erase(); err != nil {
			return err
		}
		if err := b.project(); err != nil {
			return err
		}
		if err := b.sign(); err != nil {
			return err
		}
	}
	for _, j := range jobs {
		if j.err != nil || len(j.commit.Records) == 0 {
			continue
		}
		c := j.commit
		c.Checkpoint, c.size = b.edge.checkpoint, b.size
		if j.once != nil {
			reply := store.Reply{
				Scope: j.once.Scope, Request: j.once.Request, First: c.Records[0].Index, Last: c.Last().Index,
				Unchanged: c.Unchanged, Checkpoint: c.Checkpoint,
			}
			if err := b.tx.AddReply(reply); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *batch) stream(id evidence.StreamID) (*history.Stream, error) {
	if c := b.changes[id]; c != nil {
		return c.after, nil
	}
	return b.ledger.Stream(b.ctx, id)
}

// confirm is the optimistic concurrency check: everything that the job read or required must still
// hold.
func (b *batch) confirm(j *job) error {
	if j.once != nil {
		taken, err := b.tx.HasReply(j.once.Scope)
		if err != nil {
			return err
		}
		if taken || b.scopes[j.once.Scope] {
			return errReplay
		}
	}
	if b.time >= j.tx.before {
		return errConflict
	}
	for id, seen := range j.tx.seen {
		now, err := b.stream(id)
		if err != nil {
			return err
		}
		// Revisions restart when a stream is reloaded after an erasure, so equal revisions are not
		// enough.
		if now.Revision != seen.Revision || (now.Erasure == nil) != (seen.Erasure == nil) {
			return errConflict
		}
	}
	for _, c := range j.tx.conditions {
		now, err := b.stream(c.stream)
		if err != nil {
			return err
		}
		if !c.holds(now) {
			return errConflict
		}
	}
	return nil
}

func (b *batch) add(j *job) error {
	j.commit = &Commit{hashes: b.hashes}
	if j.tx.part != nil {
		return b.tx.AddPart(*j.tx.part)
	}
	if j.once != nil {
		b.scopes[j.once.Scope] = true
	}
	if index := j.tx.existing; index != nil && len(j.tx.appends) == 0 {
		r, err := j.tx.Record(*index)
		j.commit, j.err = &Commit{Records: []*evidence.Record{r}, Unchanged: true, hashes: b.ledger.store.Hashes(b.ctx)}, err
		return nil
	}
	for _, a := range j.tx.appends {
		r, err := b.seal(j, a)
		if err != nil {
			return err
		}
		j.commit.Records = append(j.commit.Records, r)
	}
	for _, d := range j.tx.documents {
		if err := b.tx.AddDocument(d); err != nil {
			return err
		}
	}
	return nil
}

// seal turns a draft into a record, with its position in its stream and its index in the log.
func (b *batch) seal(j *job, a appended) (*evidence.Record, error) {
	relies := make([]evidence.Head, len(a.relies))
	for i, id := range a.relies {
		s, err := b.stream(id)
		if err != nil {
			return nil, err
		}
		relies[i] = s.Head
	}
	c := b.changes[a.draft.Stream]
	if c == nil {
		before, err := b.stream(a.draft.Stream)
		if err != nil {
			return nil, err
		}
		c = &change{before, before.Clone()}
		b.changes[before.ID] = c
	}
	r := a.draft.Seal(b.size, b.time, c.after.Head, relies)
	if err := c.after.Apply(r); err != nil {
		return nil, &invalidRecord{j, fmt.Errorf("a command made a %s record that its stream refuses: %w", r.Kind, err)}
	}
	hashes, err := tlog.StoredHashes(b.size, r.RawHeader, b.hashes)
	for i, hash := range hashes {
		b.hashes[tlog.StoredHashIndex(0, b.size)+int64(i)] = hash
	}
	b.leaves, b.size = append(b.leaves, store.Leaf{Record: r, Hashes: hashes}), b.size+1
	if _, isEvent := r.Content.(*evidence.Event); !isEvent {
		b.besidesEvents = true
	}
	return r, err
}

func (b *batch) erase() error {
	for _, leaf := range b.leaves {
		if _, erases := leaf.Content.(*evidence.Erasure); erases {
			if err := b.tx.Erase(leaf.Stream, leaf.Position); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *batch) project() error {
	for _, c := range b.changes {
		if err := b.tx.Project(c.before, c.after); err != nil {
			return err
		}
	}
	return nil
}

// sign stores the new checkpoint. It is published only after the commit is durable.
func (b *batch) sign() error {
	state, err := b.stream(evidence.LogStream)
	if err != nil || state.Log == nil {
		return errors.Join(err, errors.New("the log has no key: run countersign init"))
	}
	signer, err := b.ledger.keys.Signer(state.Log.Key())
	if err != nil {
		return err
	}
	root, hashes, err := rootAndEdge(b.size, b.hashes)
	if err != nil {
		return err
	}
	checkpoint, err := evidence.SignCheckpoint(tlog.Tree{N: b.size, Hash: root}, signer)
	if err != nil {
		return err
	}
	b.edge = edge{b.size, checkpoint, hashes}
	return b.tx.SetHead(store.Head{
		Size: b.size, Checkpoint: checkpoint, LogTime: b.time, WallTime: b.ledger.clock.wallTime(),
	})
}
