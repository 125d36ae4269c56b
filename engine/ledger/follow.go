package ledger

import (
	"context"
	"fmt"
	"time"

	"countersign/evidence"
)

const (
	followEvery = 100 * time.Millisecond
	keepEvery   = time.Second
	// maxCatchUp is the gap beyond which forgetting every state is the quicker way.
	maxCatchUp = 50_000
)

// follow wakes those who watch for what other processes write.
func (l *Ledger) follow(ctx context.Context) {
	refresh, keep := time.NewTicker(followEvery), time.NewTicker(keepEvery)
	defer refresh.Stop()
	defer keep.Stop()
	for {
		// A fault here meets the next command too, which has someone to tell.
		select {
		case <-ctx.Done():
			return
		case <-refresh.C:
			_, _ = l.Refresh(ctx)
		case <-keep.C:
			if l.kept != nil && l.Size() > l.checked.Load() {
				_ = l.Ready(ctx) // checks and keeps another process's checkpoint
			}
			l.kept.sync()
		}
	}
}

// Size returns the number of records that this process knows to be committed.
func (l *Ledger) Size() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.size
}

// Refresh notices what other processes have written, and reports whether there
// was anything. The ledger does so by itself ten times a second.
func (l *Ledger) Refresh(ctx context.Context) (bool, error) {
	known := l.Size()
	head, err := l.store.Head(ctx)
	if err != nil {
		return false, err
	}
	return l.catchUp(ctx, known, head.Size)
}

// catchUp takes in a size of the log that was read after the known one.
func (l *Ledger) catchUp(ctx context.Context, known, size int64) (bool, error) {
	if size < known {
		// The states may hold records that the store has lost, so this is for good.
		l.rewound.Store(true)
	}
	if l.rewound.Load() {
		return false, fmt.Errorf("refusing to sign: %w", ErrBehind)
	}
	from := l.Size()
	if size <= from {
		return false, nil
	}
	lengths, all := map[evidence.StreamID]int64{}, size-from > maxCatchUp
	if !all {
		var err error
		if lengths, err = l.store.StreamsIn(ctx, from, size); err != nil {
			return false, err
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if all {
		l.states.Clear()
		for id := range l.loading {
			lengths[id] = 0
		}
		for id := range l.watchers {
			lengths[id] = 0
		}
	}
	for id, length := range lengths {
		// The state may have been read, or written here, since those records.
		if held, ok := l.states.Get(id); ok && held.Length < length {
			l.states.Put(id, cached{held.Stream, true})
		}
		l.changed(id)
	}
	l.size = max(l.size, size)
	l.changed(anyStream)
	return true, nil
}
