package ledger

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"countersign/engine/fair"
	"countersign/engine/store"
)

// A job is a command on its way through the writer.
type job struct {
	ctx     context.Context
	once    *Idempotency
	command Command
	tx      *Tx // nil if the command is to run inside the writer
	size    int

	commit *Commit
	err    error
	done   chan struct{}
}

// These bound how long the first job of a batch waits for the last.
const (
	maxBatchJobs  = 1024
	maxBatchBytes = 2 << 20
	largeJobBytes = 512 << 10
)

// write is the writer's loop. It needs no batching timer: the next batch accumulates while one
// waits for the disk. Large jobs alternate with batches of small ones, so a small write waits for
// at most one large job. A large document comes as many such jobs: see storeParts.
func (l *Ledger) write(ctx context.Context) {
	defer close(l.closed)
	durable := context.WithoutCancel(ctx)
	for ctx.Err() == nil {
		select {
		case first := <-l.queue:
			l.commitQueued(durable, first)
		case large := <-l.large:
			l.commit(durable, []*job{large})
			l.commitWaiting(durable)
			l.store.Settle(durable)
			l.commitWaiting(durable)
		case <-ctx.Done():
		}
	}
}

// Activity returns the log's size, and for how long this process's writer has worked in all.
func (l *Ledger) Activity() (size int64, busy time.Duration) {
	return l.Size(), time.Duration(l.busy.Load())
}

func (l *Ledger) commitWaiting(ctx context.Context) {
	if len(l.queue) > 0 {
		l.commitQueued(ctx, <-l.queue)
	}
}

// commitQueued commits a job together with those that are queued behind it. One that is to run inside the
// writer gets a batch of its own.
func (l *Ledger) commitQueued(ctx context.Context, first *job) {
	runtime.Gosched() // lets commands that are about to queue share this batch's sync
	jobs, size := []*job{first}, first.size
	for first.tx != nil && len(jobs) < maxBatchJobs && size < maxBatchBytes && len(l.queue) > 0 {
		next := <-l.queue
		if next.tx == nil {
			defer l.commit(ctx, []*job{next})
			break
		}
		jobs, size = append(jobs, next), size+next.size
	}
	l.commit(ctx, jobs)
}

func (l *Ledger) commit(ctx context.Context, jobs []*job) {
	began := time.Now()
	err := l.transact(ctx, jobs)
	l.busy.Add(int64(time.Since(began)))
	if invalid, ok := errors.AsType[*invalidRecord](err); ok && len(jobs) > 1 {
		// The others are not at fault, and run again.
		for _, j := range jobs {
			j.commit, j.err = nil, errConflict
		}
		invalid.job.err, err = invalid, nil
	}
	for _, j := range jobs {
		if err != nil {
			j.commit, j.err = nil, fmt.Errorf("the log could not be written: %w", err)
		}
		close(j.done)
	}
}

// transact commits one batch. It changes nothing in memory unless the commit is known to be
// durable. If a commit reported failure but succeeded, the next batch finds its records in the
// store, as it would another process's.
func (l *Ledger) transact(ctx context.Context, jobs []*job) error {
	var b *batch
	err := l.store.Write(ctx, func(tx *store.Tx) error {
		if err := l.startFromHead(ctx, tx); err != nil {
			return err
		}
		if alone := jobs[0]; alone.tx == nil {
			alone.tx, alone.err = l.attempt(fair.Unmetered(alone.ctx), alone.command)
		}
		b = newBatch(ctx, l, tx, len(jobs))
		return b.write(jobs)
	})
	if err == nil && b.size > l.edge.size {
		l.edge = b.edge
		_ = l.kept.write(b.edge.checkpoint) // the next batch tries again, and refuses if it cannot
		l.publish(b)
	}
	l.checked.Store(l.edge.size)
	return err
}
