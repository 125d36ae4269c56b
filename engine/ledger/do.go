package ledger

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"countersign/engine/fair"
	"countersign/engine/store"
	"countersign/evidence"
)

// A Command reads and appends through a Tx. It may be retried, so it must have no other side
// effects.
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

// Errors of Do.
var (
	ErrKeyReused  = errors.New("this Idempotency-Key was used for another request")
	ErrOverloaded = errors.New("too many writes are waiting")
	ErrContended  = errors.New("the case kept changing while this request was worked on")

	errConflict = errors.New("the state has moved on")
	errReplay   = errors.New("the idempotency key is taken")
)

const (
	optimisticTries = 2 // before a command takes a turn on its streams
	turnTries       = 2 // before a quick command runs inside the writer
	maxTries        = 12
	// quick is the longest that a command's last try may have taken for it to run inside the writer,
	// where it blocks all other writes.
	quick = 20 * time.Millisecond
)

// Do runs a command, and returns once its records are durable and covered by a signed checkpoint.
//
// Atomicity: the records are committed together or not at all.
//
// Isolation: they are committed only if every stream that the command read is still at the revision
// that it saw. Otherwise the command is retried, so it must have no side effects outside its Tx.
//
// Progress: after two conflicts the command locks the streams that it appends to against this
// process's other commands (see turns). If other processes keep causing conflicts, a quick command
// runs inside the writer, where no state can change, and a slow one fails with ErrContended.
//
// Idempotency: if once is not nil, a repeated request returns the first one's records.
//
// Errors: after store.ErrUnavailable the records may or may not be durable. After any other error,
// nothing was written.
func (l *Ledger) Do(ctx context.Context, once *Idempotency, command Command) (*Commit, error) {
	e := &execution{ctx: ctx, once: once, command: command}
	commit, err := l.retry(e)
	l.dropLooseParts(e)
	if once != nil && (err != nil || len(commit.Records) == 0) {
		if replayed, replayErr := l.replay(ctx, once); replayed != nil || replayErr != nil {
			return replayed, replayErr
		}
	}
	return commit, err
}

// An execution is a command with its retry state.
type execution struct {
	ctx     context.Context
	once    *Idempotency
	command Command

	tries   int
	streams []evidence.StreamID // that the last try appended to
	took    time.Duration       // by the last try

	loose []store.Document // of which some try stored parts, and which none has committed
}

func (l *Ledger) retry(e *execution) (*Commit, error) {
	for ; e.tries < maxTries; e.tries++ {
		if e.tries == optimisticTries {
			release, err := l.turns.take(e.ctx, e.streams)
			if err != nil {
				return nil, err
			}
			defer release()
			e.ctx = fair.Unmetered(e.ctx) // those who hold the memory may be waiting for this turn
		}
		if commit, err := l.try(e); !errors.Is(err, errConflict) {
			return commit, err
		}
	}
	return nil, ErrContended
}

func (l *Ledger) try(e *execution) (*Commit, error) {
	j := &job{ctx: e.ctx, once: e.once, command: e.command, done: make(chan struct{})}
	if e.tries >= optimisticTries+turnTries && e.took <= quick {
		return l.submit(j)
	}
	began := time.Now()
	tx, err := l.attempt(e.ctx, e.command)
	e.took, e.streams = time.Since(began), tx.streams()
	if err != nil || len(tx.appends) == 0 && tx.existing == nil {
		// This outcome never reaches the writer's check, so check here that the first try did not miss
		// another process's write.
		if e.tries == 0 {
			if outdated := tx.confirm(); outdated != nil {
				return nil, outdated
			}
		}
		if err != nil {
			return nil, err
		}
		return &Commit{}, nil
	}
	if err := l.storeParts(e, tx); err != nil {
		return nil, err
	}
	if e.tries < optimisticTries {
		if err := l.turns.await(e.ctx, e.streams); err != nil {
			return nil, err
		}
	}
	// A key rotation runs inside the writer, in a batch of its own, so that every other record is
	// checkpointed by the key that its command saw.
	if !tx.rotates() {
		j.tx = tx
	}
	commit, err := l.submit(j)
	if err == nil {
		e.committed(tx)
	}
	return commit, err
}

func (l *Ledger) newTx(ctx context.Context) *Tx {
	return &Tx{View: l.View(ctx), own: map[evidence.StreamID]*ownState{}, before: math.MaxInt64}
}

// attempt runs a command once. It turns a panic, as on a damaged stream, into an error, so that the
// writer or a worker survives it.
func (l *Ledger) attempt(ctx context.Context, command Command) (tx *Tx, err error) {
	tx = l.newTx(ctx)
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the command panicked: %v\n%s", cause, debug.Stack())
		}
		if tx.err != nil {
			err = tx.err // a stream that could not be read explains whatever the command said
		}
	}()
	return tx, command(tx)
}

// submit queues a job and waits for it even if the caller cancels, because the records may already
// be committing.
func (l *Ledger) submit(j *job) (*Commit, error) {
	queue := l.queue
	if j.tx != nil {
		if j.size = j.tx.size(); j.size > largeJobBytes {
			queue = l.large
		}
	}
	select {
	case queue <- j:
	default:
		return nil, ErrOverloaded
	}
	select {
	case <-j.done:
	case <-l.closed:
		select {
		case <-j.done:
		default:
			return nil, ErrClosed
		}
	}
	if j.err != nil {
		return nil, j.err
	}
	return j.commit, nil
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
	if err := l.Refresh(ctx); err != nil {
		return nil, err
	}
	c := &Commit{
		Checkpoint: reply.Checkpoint, Replayed: true, Unchanged: reply.Unchanged, size: tree.N, hashes: l.store.Hashes(ctx),
	}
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
