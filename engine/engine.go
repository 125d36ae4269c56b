// Package engine holds Countersign's commands and queries.
//
// A command checks its caller and its request, applies the rules of package
// approvals to the streams' states, and appends records through package ledger.
// Its reply is made from the committed records alone, so that a request that is
// repeated under an idempotency key gets the same one. Every refusal is an
// *api.Problem; any other error is a fault of the service.
package engine

import (
	"context"
	"sync"
	"sync/atomic"

	"countersign/engine/cache"
	"countersign/engine/ledger"
	"countersign/engine/store"
	"countersign/evidence"
	"countersign/verify"
)

// Options are an engine's settings.
type Options struct {
	// PublicURL is where people reach the console, without a final slash.
	PublicURL string
	// Awaited names the model evaluators whose verdicts every answer waits for.
	Awaited []string
	// GuardAdvises leaves the verdict to those, except for the guard's hard conflicts.
	GuardAdvises bool
	// Executed holds the actions whose grants go to an executor, never to an agent.
	Executed map[string]bool
	// Outsiders holds the witnesses and timestamp authorities, for the trust file.
	Outsiders verify.Trust
}

// A Keyring holds the log's private keys, and makes new ones.
type Keyring interface {
	ledger.Keyring
	// Generate durably stores a new key, and returns its verifier key.
	Generate(origin string) (string, error)
}

// An Engine runs commands and queries on one log. It is safe for concurrent use.
type Engine struct {
	options Options
	store   *store.Store
	ledger  *ledger.Ledger
	keys    Keyring
	secret  []byte
	texts   *cache.Cache[textKey, *Text]

	sharedChange chan struct{}          // tells Maintain to look at every live proposal
	distrusted   atomic.Pointer[string] // why this process issues no grant
	draining     chan struct{}
	drain        func()
}

// Open starts an engine on a store, which it does not close.
func Open(ctx context.Context, s *store.Store, keys Keyring, clock *ledger.Clock, options Options, more ...ledger.Option) (*Engine, error) {
	secret, err := s.NamingSecret(ctx)
	if err != nil {
		return nil, err
	}
	l, err := ledger.Open(ctx, s, keys, clock, more...)
	if err != nil {
		return nil, err
	}
	draining := make(chan struct{})
	return &Engine{
		draining: draining, drain: sync.OnceFunc(func() { close(draining) }),
		options: options, store: s, ledger: l, keys: keys, secret: secret,
		texts: newTextCache(), sharedChange: make(chan struct{}, 1),
	}, nil
}

// Close finishes the writes in progress.
func (e *Engine) Close() { e.ledger.Close() }

// Options returns the engine's settings.
func (e *Engine) Options() Options { return e.options }

// Store returns the store, for its operational tables and for following the log.
func (e *Engine) Store() *store.Store { return e.store }

// Ledger returns the ledger.
func (e *Engine) Ledger() *ledger.Ledger { return e.ledger }

// Now returns the log's time.
func (e *Engine) Now() evidence.Time { return e.ledger.Now() }

// Watch returns a channel that is closed when the stream next grows, or, for
// the zero id, when the log next gains anything but an event. Call stop when done.
func (e *Engine) Watch(id evidence.StreamID) (grown <-chan struct{}, stop func()) {
	return e.ledger.Watch(id)
}

// View returns everything that any process has committed so far. It applies no
// access rule: that is the caller's job.
func (e *Engine) View(ctx context.Context) (*ledger.View, error) {
	_, err := e.ledger.Refresh(ctx)
	return e.ledger.View(ctx), err
}
