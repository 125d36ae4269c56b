package ledger

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"countersign/engine/store"
)

// A job is a command on its way through the writer.
type job struct {
	ctx     context.Context
	once    *Idempotency
	command Command
	tx      *Tx // nil if the command is to run inside the writer

	commit *Commit
	err    error
	done   chan struct{}
}

// maxBatchJobs bounds how long the first job of a batch waits for the last.
const maxBatchJobs = 1024

// write commits whatever is queued, again and again. There is no timer: while
// one batch waits for the disk, the next one gathers.
func (l *Ledger) write(ctx context.Context) {
	defer close(l.closed)
	var next *job
	for {
		if next == nil {
			select {
			case next = <-l.queue:
			case <-ctx.Done():
				return
			}
		}
		jobs := []*job{next}
		next = nil
		runtime.Gosched() // lets commands that are about to queue share this batch's sync
		for jobs[0].tx != nil && next == nil && len(jobs) < maxBatchJobs && len(l.queue) > 0 {
			if j := <-l.queue; j.tx != nil {
				jobs = append(jobs, j)
			} else {
				next = j
			}
		}
		l.commit(context.WithoutCancel(ctx), jobs)
	}
}

func (l *Ledger) commit(ctx context.Context, jobs []*job) {
	err := l.transact(ctx, jobs)
	if misfit, ok := errors.AsType[*misfit](err); ok && len(jobs) > 1 {
		// The others are not at fault, and run again.
		for _, j := range jobs {
			j.commit, j.err = nil, errConflict
		}
		misfit.job.err, err = misfit, nil
	}
	for _, j := range jobs {
		if err != nil {
			j.commit, j.err = nil, fmt.Errorf("the log could not be written: %w", err)
		}
		close(j.done)
	}
}

// transact changes nothing in memory unless the commit is known to be durable.
// If one that seemed to fail went through, the next batch finds its records in
// the store, as it would another process's.
func (l *Ledger) transact(ctx context.Context, jobs []*job) error {
	var b *batch
	err := l.store.Write(ctx, func(tx *store.Tx) error {
		if err := l.startFromHead(ctx, tx); err != nil {
			return err
		}
		if alone := jobs[0]; alone.tx == nil {
			alone.tx, alone.err = l.attempt(alone.ctx, alone.command)
		}
		b = newBatch(ctx, l, tx)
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
