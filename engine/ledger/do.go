package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime/debug"

	"github.com/transparency-dev/formats/proof"
	"golang.org/x/mod/sumdb/tlog"

	"countersign/engine/store"
	"countersign/evidence"
)

// A Command reads and appends through a Tx. It may run several times, so it has
// no other effect.
type Command func(*Tx) error

// An Idempotency identifies a request that must take effect only once.
type Idempotency struct {
	Scope   evidence.Digest // of the caller and their key
	Request evidence.Digest
}

// A Commit is the durable outcome of a command.
type Commit struct {
	Records    []*evidence.Record // none if the command had nothing to do
	Checkpoint []byte
	Replayed   bool // an earlier request with the same idempotency key wrote them
	Unchanged  bool // they were there before the request

	size   int64
	hashes tlog.HashReader
}

// Last returns the last record.
func (c *Commit) Last() *evidence.Record { return c.Records[len(c.Records)-1] }

// Proof returns a C2SP tlog-proof of the last record.
func (c *Commit) Proof() ([]byte, error) {
	index := c.Last().Index
	path, err := tlog.ProveRecord(c.size, index, c.hashes)
	p := proof.TLogProof{Index: uint64(index), Checkpoint: c.Checkpoint, Hashes: make([][32]byte, len(path))}
	for i, hash := range path {
		p.Hashes[i] = hash
	}
	return p.Marshal(), err
}

// Errors of Do.
var (
	ErrKeyReused  = errors.New("this Idempotency-Key was used for another request")
	ErrOverloaded = errors.New("too many writes are waiting")

	errConflict = errors.New("the state has moved on")
	errReplay   = errors.New("the idempotency key is taken")
)

const (
	optimisticTries = 3 // outside the writer
	maxTries        = optimisticTries + 3
)

// Do runs a command, and returns once its records are durable. once may be nil.
// After an error that is store.ErrUnavailable they may be durable all the same.
func (l *Ledger) Do(ctx context.Context, once *Idempotency, command Command) (commit *Commit, err error) {
	for try := range maxTries {
		commit, err = l.try(&job{ctx: ctx, once: once, command: command, done: make(chan struct{})}, try)
		if !errors.Is(err, errConflict) {
			break
		}
	}
	if once != nil && (err != nil || len(commit.Records) == 0) {
		if replayed, replayErr := l.replay(ctx, once); replayed != nil || replayErr != nil {
			return replayed, replayErr
		}
	}
	return commit, err
}

func (l *Ledger) try(j *job, earlierTries int) (*Commit, error) {
	if earlierTries < optimisticTries {
		tx, err := l.attempt(j.ctx, j.command)
		if err != nil || len(tx.appends) == 0 && tx.existing == nil {
			// The writer will not check this outcome, and another process may
			// have written what the first try missed.
			if earlierTries == 0 {
				err = cmp.Or(tx.confirm(), err)
			}
			if err != nil {
				return nil, err
			}
			return &Commit{}, nil
		}
		// A rotation is alone in its batch, so that every other record's
		// checkpoint is by the key that it knew.
		if !tx.rotates() {
			j.tx = tx
		}
	}
	if err := l.submit(j); err != nil {
		return nil, err
	}
	return j.commit, nil
}

func (l *Ledger) newTx(ctx context.Context) *Tx {
	return &Tx{View: l.View(ctx), own: map[evidence.StreamID]*ownState{}, before: math.MaxInt64}
}

// attempt keeps a command's panic, as on a damaged stream, from ending the only
// writer or a worker.
func (l *Ledger) attempt(ctx context.Context, command Command) (tx *Tx, err error) {
	tx = l.newTx(ctx)
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the command panicked: %v\n%s", cause, debug.Stack())
		}
		err = cmp.Or(tx.err, err)
	}()
	return tx, command(tx)
}

// submit waits for the writer even if the caller has gone: by then the records
// may be on their way to the disk.
func (l *Ledger) submit(j *job) error {
	select {
	case l.queue <- j:
	default:
		return ErrOverloaded
	}
	select {
	case <-j.done:
	case <-l.closed:
		select {
		case <-j.done:
		default:
			return ErrClosed
		}
	}
	return j.err
}

// replay rebuilds the commit of an earlier request, or returns nil.
func (l *Ledger) replay(ctx context.Context, once *Idempotency) (*Commit, error) {
	reply, found, err := l.store.Reply(ctx, once.Scope)
	if err != nil || !found {
		return nil, err
	}
	if reply.Request != once.Request {
		return nil, ErrKeyReused
	}
	tree, _, err := evidence.CheckpointTree(reply.Checkpoint)
	if err != nil {
		return nil, err
	}
	if _, err := l.Refresh(ctx); err != nil {
		return nil, err
	}
	c := &Commit{Checkpoint: reply.Checkpoint, Replayed: true, Unchanged: reply.Unchanged, size: tree.N, hashes: l.store.Hashes(ctx)}
	err = l.store.ScanLog(ctx, reply.First, reply.Last+1, func(row store.Row) error {
		r, err := row.Parse()
		c.Records = append(c.Records, r)
		return err
	})
	if err == nil && len(c.Records) == 0 {
		err = store.ErrNoRecord
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}
