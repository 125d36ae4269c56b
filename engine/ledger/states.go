package ledger

import (
	"context"
	"fmt"

	"countersign/engine/store"
	"countersign/evidence"
	"countersign/evidence/history"
)

// A loading is one read of a stream from the store, shared by all who want it.
type loading struct {
	done     chan struct{}
	outdated bool // the stream grew meanwhile
	state    *history.Stream
	err      error
}

// Stream returns the state of a stream, from its records and not from any
// projection. Call Refresh first if another process's writes must show.
func (l *Ledger) Stream(ctx context.Context, id evidence.StreamID) (*history.Stream, error) {
	l.mu.Lock()
	if state, ok := l.states.Get(id); ok {
		l.mu.Unlock()
		return state, nil
	}
	load, underWay := l.loading[id]
	if !underWay {
		load = &loading{done: make(chan struct{})}
		l.loading[id] = load
	}
	l.mu.Unlock()
	if underWay {
		<-load.done
	} else {
		l.load(context.WithoutCancel(ctx), id, load)
	}
	return load.state, load.err
}

func (l *Ledger) load(ctx context.Context, id evidence.StreamID, load *loading) {
	defer close(load.done)
	for again := true; again; {
		load.state, load.err = Load(ctx, l.store, id)
		l.mu.Lock()
		if current, ok := l.states.Get(id); ok {
			load.state, load.err, load.outdated = current, nil, false
		}
		if again, load.outdated = load.outdated, false; !again {
			delete(l.loading, id)
			if load.err == nil {
				l.states.Put(id, load.state)
			}
		}
		l.mu.Unlock()
	}
}

// Load folds a stream's stored records, checking their digests and their chain.
func Load(ctx context.Context, s *store.Store, id evidence.StreamID) (*history.Stream, error) {
	state := &history.Stream{ID: id}
	err := s.ScanStream(ctx, id, 0, func(row store.Row) error {
		r, err := row.Parse()
		if err == nil {
			err = state.Apply(r)
		}
		return err
	})
	if err == nil && state.Absent > 0 {
		err = fmt.Errorf("%d bodies are missing, with no erasure", state.Absent)
	}
	if err != nil {
		return nil, fmt.Errorf("stream %s cannot be read (run countersign audit): %w", id, err)
	}
	return state, nil
}

// Refresh notices what other processes have written, and reports whether there
// was anything.
func (l *Ledger) Refresh(ctx context.Context) (bool, error) {
	head, err := l.store.Head(ctx)
	if err != nil {
		return false, err
	}
	return l.catchUp(ctx, head.Size)
}

// maxCatchUp is the gap beyond which forgetting every state is the quicker way.
const maxCatchUp = 50_000

func (l *Ledger) catchUp(ctx context.Context, size int64) (bool, error) {
	l.mu.Lock()
	from := l.size
	l.mu.Unlock()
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
		// The records may be this process's own, published a moment ago.
		if state, ok := l.states.Get(id); !ok || state.Length < length {
			l.states.Remove(id)
			l.changed(id)
		}
	}
	l.size = max(l.size, size)
	l.changed(anyStream)
	return true, nil
}

// publish makes a committed batch visible.
func (l *Ledger) publish(b *batch) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for id, change := range b.changes {
		// Another process may have added to the stream since the commit.
		if l.size > b.size {
			l.states.Remove(id)
		} else {
			l.states.Put(id, change.after)
		}
		l.changed(id)
	}
	l.size = max(l.size, b.size)
	if b.besidesEvents {
		l.changed(anyStream)
	}
}

// A watch is the goroutines that wait for a stream to grow.
type watch struct {
	grown   chan struct{}
	waiters int
}

var anyStream evidence.StreamID

func (l *Ledger) changed(id evidence.StreamID) {
	if load := l.loading[id]; load != nil {
		load.outdated = true
	}
	if w := l.watchers[id]; w != nil {
		close(w.grown)
		delete(l.watchers, id)
	}
}

// Watch returns a channel that is closed when the stream next grows, or, for
// the zero id, when the log next gains anything but an event. Call stop when done.
func (l *Ledger) Watch(id evidence.StreamID) (grown <-chan struct{}, stop func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	w := l.watchers[id]
	if w == nil {
		w = &watch{grown: make(chan struct{})}
		l.watchers[id] = w
	}
	w.waiters++
	return w.grown, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if w.waiters--; w.waiters == 0 && l.watchers[id] == w {
			delete(l.watchers, id)
		}
	}
}
