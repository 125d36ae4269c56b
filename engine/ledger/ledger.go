// Package ledger turns commands into durable, provable records. Start with Ledger.Do, which states
// the contract.
//
// It uses optimistic concurrency control with group commit. A command runs on its caller's
// goroutine against immutable stream states, and does all of its expensive work there. It then
// queues its drafts for the single writer, which takes whatever is queued, confirms that the states
// each command read are still current, and commits records, tree hashes, projections and a signed
// checkpoint in one transaction.
//
// The log is a Merkle tree as in RFC 6962, section 2.1, and its checkpoints follow
// c2sp.org/tlog-checkpoint.
package ledger

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"golang.org/x/mod/sumdb/note"

	"countersign/engine/cache"
	"countersign/engine/fair"
	"countersign/engine/store"
	"countersign/evidence"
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

	memory *fair.Pool

	queue    chan *job
	large    chan *job // jobs that take long to write, which the others pass
	turns    turns
	stop     context.CancelFunc
	closed   chan struct{}
	running  sync.WaitGroup
	edge     edge         // the writer's alone
	checked  atomic.Int64 // the edge's size
	busy     atomic.Int64 // nanoseconds that the writer has worked
	rewound  atomic.Bool
	keptPath string
	kept     *keptFile
	thaws    bool

	refreshes refreshes

	mu       sync.Mutex
	size     int64 // of the log that the cached states are current with
	states   *cache.Cache[evidence.StreamID, cached]
	loading  map[evidence.StreamID]*loading
	watchers map[Topic]*watch
}

const (
	queueLength = 4096
	// MaxStreamWeight is the history.Stream.Weight to which callers should let a stream grow. The cache holds two
	// such streams with room to spare, so a heavy one is not read again for each of its records.
	MaxStreamWeight = 64 << 20
	stateBytes      = 2*MaxStreamWeight + 32<<20

	// What requests may load at once. See View.Reserve.
	uncountedLoad                = 256 << 10
	loadBytes, loadBytesOfCaller = 80 << 20, 32 << 20
)

// ErrClosed means that the ledger takes no more commands.
var ErrClosed = errors.New("the service is shutting down")

// An Option changes how a ledger opens.
type Option func(*Ledger)

// KeepCheckpoint keeps the latest checkpoint in a file. The ledger does not open
// on a store that is behind that file.
func KeepCheckpoint(path string) Option { return func(l *Ledger) { l.keptPath = path } }

// Thaw lets the ledger open a frozen backup. The first record written makes it the live log.
func Thaw() Option { return func(l *Ledger) { l.thaws = true } }

// Open starts the writer. It fails unless the stored tree matches a checkpoint
// that a key of the keyring signed.
func Open(ctx context.Context, s *store.Store, keys Keyring, clock *Clock, options ...Option) (*Ledger, error) {
	l := &Ledger{
		store: s, keys: keys, clock: clock, closed: make(chan struct{}),
		queue: make(chan *job, queueLength), large: make(chan *job, queueLength),
		memory:  fair.NewPool("loading large documents and records", loadBytes, loadBytesOfCaller),
		turns:   turns{streams: map[evidence.StreamID]*turn{}},
		states:  cache.New[evidence.StreamID](stateBytes, func(c cached) int64 { return c.Weight + 400 }),
		loading: map[evidence.StreamID]*loading{}, watchers: map[Topic]*watch{},
	}
	for _, option := range options {
		option(l)
	}
	if err := s.Write(ctx, func(tx *store.Tx) error { return l.start(ctx, tx) }); err != nil {
		l.kept.close()
		return nil, err
	}
	ctx, l.stop = context.WithCancel(context.WithoutCancel(ctx))
	l.running.Go(func() { l.write(ctx) })
	l.running.Go(func() { l.follow(ctx) })
	return l, nil
}

func (l *Ledger) start(ctx context.Context, tx *store.Tx) error {
	head, err := tx.Head()
	if err != nil {
		return err
	}
	l.size = head.Size
	l.clock.resume(head)
	if err := l.startFromHead(ctx, tx); err != nil || l.keptPath == "" {
		return err
	}
	kept, err := ReadKept(l.keptPath)
	if err != nil {
		return err
	}
	state, err := l.Stream(ctx, evidence.LogStream)
	if err != nil {
		return err
	}
	if err := CheckKept(ctx, l.store, head, state.Log, kept); err != nil {
		return fmt.Errorf("refusing to sign, because of %s: %w", l.keptPath, err)
	}
	if l.kept, err = openKept(l.keptPath); err != nil {
		return err
	}
	return l.kept.write(head.Checkpoint)
}

// Close finishes the batch in progress, and stops the writer.
func (l *Ledger) Close() {
	l.stop()
	l.running.Wait()
	l.kept.close()
}

// Ready sends an empty job through the writer, and returns the error that would stop it from
// signing, if any.
func (l *Ledger) Ready(ctx context.Context) error {
	_, err := l.submit(&job{ctx: ctx, tx: l.newTx(ctx), done: make(chan struct{})})
	if errors.Is(err, errConflict) { // another job's invalid record undid its batch
		return nil
	}
	return err
}

// Now returns the log's time.
func (l *Ledger) Now() evidence.Time { return l.clock.Now() }

// Queued returns the number of commands that wait for the writer.
func (l *Ledger) Queued() int { return len(l.queue) + len(l.large) }
