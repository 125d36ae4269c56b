// Package ledger turns commands into durable, provable records.
//
// A command runs on its caller's goroutine against immutable stream states, and
// does all of its expensive work there. It then queues its drafts for the one
// writer, which takes whatever is queued, confirms that the states each command
// read still hold, and commits records, tree hashes, projections and checkpoint
// in one transaction. A command whose states have moved on runs again; after a
// few tries it runs inside the writer, where nothing can move.
package ledger

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/mod/sumdb/note"

	"countersign/engine/cache"
	"countersign/engine/store"
	"countersign/evidence"
	"countersign/evidence/history"
)

// A Keyring holds the private halves of log keys.
type Keyring interface {
	// Signer returns the signer for a verifier key, or an error if it has none.
	Signer(key string) (note.Signer, error)
}

// A Ledger is one process's access to a log. Other processes may share the store.
type Ledger struct {
	store *store.Store
	keys  Keyring
	clock *Clock

	queue   chan *job
	closing chan struct{}
	closed  chan struct{}
	edge    edge // the writer's alone

	mu       sync.Mutex
	size     int64 // of the log that the cached states are current with
	states   *cache.Cache[evidence.StreamID, *history.Stream]
	loading  map[evidence.StreamID]*loading
	watchers map[evidence.StreamID]*watch
}

const (
	queueLength = 4096
	stateBytes  = 48 << 20
)

// ErrClosed means that the ledger takes no more commands.
var ErrClosed = errors.New("the service is shutting down")

// Open starts the writer. It fails unless the stored tree matches a checkpoint
// that a key of the keyring signed.
func Open(ctx context.Context, s *store.Store, keys Keyring, clock *Clock) (*Ledger, error) {
	head, err := s.Head(ctx)
	if err != nil {
		return nil, err
	}
	l := &Ledger{
		store: s, keys: keys, clock: clock, size: head.Size,
		queue: make(chan *job, queueLength), closing: make(chan struct{}), closed: make(chan struct{}),
		states:  cache.New[evidence.StreamID](stateBytes, func(s *history.Stream) int64 { return s.Weight + 400 }),
		loading: map[evidence.StreamID]*loading{}, watchers: map[evidence.StreamID]*watch{},
	}
	clock.resume(head)
	if err := s.Write(ctx, func(tx *store.Tx) error { return l.startFromHead(ctx, tx) }); err != nil {
		return nil, err
	}
	go l.write()
	return l, nil
}

// Close finishes the batch in progress, and stops the writer.
func (l *Ledger) Close() {
	close(l.closing)
	<-l.closed
}

// Now returns the log's time.
func (l *Ledger) Now() evidence.Time { return l.clock.Now() }

// Queued returns the number of commands that wait for the writer.
func (l *Ledger) Queued() int { return len(l.queue) }
