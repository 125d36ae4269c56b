package executor

import (
	"sync"
	"time"

	"countersign/evidence"
	"countersign/internal/workers/rounds"
)

// A brake keeps an executor from spending grants on a system that is in trouble.
// An approval keeps for days; a grant keeps for minutes, and one whose result is
// unknown costs a person's time.
type brake struct {
	mu          sync.Mutex
	unreachable bool      // a grant in hand has yet to be delivered
	since       time.Time // of the first unknown result in a row
	until       time.Time
}

// note takes in a call's outcome. One order that always fails slows the others
// down, and never stops them.
func (b *brake) note(status evidence.Status) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.unreachable = status == evidence.Granted
	if status != evidence.Unknown {
		b.since, b.until = time.Time{}, time.Time{}
		return
	}
	now := time.Now()
	if b.since.IsZero() {
		b.since = now
	}
	// Half the wait between repeats, so that new grants get a turn between them.
	b.until = now.Add(rounds.Backoff(now.Sub(b.since)) / 2)
}

// noneInHand says that no grant is left with which to find that the system is back.
func (b *brake) noneInHand() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.unreachable = false
}

// on reports whether to take no new grant now.
func (b *brake) on() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.unreachable || time.Now().Before(b.until)
}
