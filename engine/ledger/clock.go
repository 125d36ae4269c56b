package ledger

import (
	"sync"
	"time"

	"countersign/engine/store"
	"countersign/evidence"
)

// A Clock gives log time. It follows the wall clock forwards. When the wall
// clock is behind, it goes on from where it was at the pace of the monotonic
// clock, so a jump neither freezes log time nor puts off an expiry. It then
// yields one part in a thousand, so that small leads, which each restart of a
// replica with a fast clock would add to, wear off.
type Clock struct {
	wall func() time.Time

	mu   sync.Mutex
	base evidence.Time
	set  time.Time // the monotonic reading at base
}

// NewClock returns a clock that follows wall, normally time.Now.
func NewClock(wall func() time.Time) *Clock { return &Clock{wall: wall, set: time.Now()} }

// Now never returns less than it did before.
func (c *Clock) Now() evidence.Time { return c.atLeast(c.wallTime()) }

func (c *Clock) wallTime() evidence.Time { return evidence.TimeOf(c.wall()) }

func (c *Clock) atLeast(t evidence.Time) evidence.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	passed := time.Since(c.set)
	if now := c.base + evidence.Time((passed - passed/1000).Microseconds()); now >= t {
		return now
	}
	c.base, c.set = t, time.Now()
	return t
}

// resume counts the time for which no process was running, even if log time is
// ahead of the wall clock. It adds no more than that lead: the clock may instead
// have been wrong at the last record, and be right now.
func (c *Clock) resume(head store.Head) {
	wall := c.wallTime()
	c.atLeast(head.LogTime + max(0, min(wall-head.WallTime, head.LogTime-wall)))
}
