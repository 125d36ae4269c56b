// Package fair shares a scarce resource between callers, so that one who asks for too much waits alone.
//
// A Pool has two levels. A caller first queues behind their own requests for room in their share, and only then
// joins the queue that everyone uses. That queue therefore never holds more than one share of any caller's work.
package fair

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

// MaxWait is how long a request waits for room before it is refused.
const MaxWait = time.Minute

// ErrBusy means that there was no room within MaxWait.
var ErrBusy = errors.New("there was no room for a minute")

// A Pool holds some units of a resource, such as bytes of memory. It is safe for concurrent use.
type Pool struct {
	of    string // what the units are for, as a refusal says it
	all   *semaphore.Weighted
	share int64
	// patient says that a request waits for as long as its context lasts.
	patient bool

	mu     sync.Mutex
	shares map[string]*share // of the callers who hold or wait for something
}

type share struct {
	*semaphore.Weighted
	users int
}

// NewPool returns a pool of total units, of which one caller may hold share.
func NewPool(of string, total, perCaller int64) *Pool {
	return &Pool{of: of, all: semaphore.NewWeighted(total), share: perCaller, shares: map[string]*share{}}
}

// NewPatientPool returns a pool without MaxWait, for work so slow that an ordinary queue takes longer than that.
func NewPatientPool(total, perCaller int64) *Pool {
	p := NewPool("", total, perCaller)
	p.patient = true
	return p
}

// Acquire waits for n units. A request for more than a share gets the whole share. Call release exactly once.
func (p *Pool) Acquire(ctx context.Context, caller string, n int64) (release func(), err error) {
	n = min(n, p.share)
	own := p.join(caller)
	if err := p.acquire(ctx, own.Weighted, n, "this caller's earlier requests still use its share"); err != nil {
		p.leave(caller, own)
		return nil, err
	}
	if err := p.acquire(ctx, p.all, n, "other callers still use all the room"); err != nil {
		own.Release(n)
		p.leave(caller, own)
		return nil, err
	}
	return func() {
		p.all.Release(n)
		own.Release(n)
		p.leave(caller, own)
	}, nil
}

func (p *Pool) acquire(ctx context.Context, s *semaphore.Weighted, n int64, cause string) error {
	if p.patient {
		return s.Acquire(ctx, n)
	}
	if s.TryAcquire(n) {
		return nil // the usual case needs no timer
	}
	waiting, cancel := context.WithTimeoutCause(ctx, MaxWait, fmt.Errorf("%w: %s for %s", ErrBusy, cause, p.of))
	defer cancel()
	if s.Acquire(waiting, n) != nil {
		return context.Cause(waiting)
	}
	return nil
}

func (p *Pool) join(caller string) *share {
	p.mu.Lock()
	defer p.mu.Unlock()
	own := p.shares[caller]
	if own == nil {
		own = &share{Weighted: semaphore.NewWeighted(p.share)}
		p.shares[caller] = own
	}
	own.users++
	return own
}

func (p *Pool) leave(caller string, own *share) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if own.users--; own.users == 0 {
		delete(p.shares, caller)
	}
}
