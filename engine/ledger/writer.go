package ledger

import (
	"context"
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
func (l *Ledger) write() {
	defer close(l.closed)
	var next *job
	for {
		if next == nil {
			select {
			case next = <-l.queue:
			case <-l.closing:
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
		l.commit(jobs)
	}
}

func (l *Ledger) commit(jobs []*job) {
	ctx := context.Background()
	var b *batch
	err := l.store.Write(ctx, func(tx *store.Tx) error {
		if err := l.startFromHead(ctx, tx); err != nil {
			return err
		}
		if alone := jobs[0]; alone.tx == nil {
			alone.tx, alone.err = l.attemptInWriter(alone)
		}
		b = newBatch(ctx, l, tx)
		return b.write(jobs)
	})
	if err == nil && b.size > l.edge.size {
		l.edge = b.edge
		l.publish(b)
	}
	for _, j := range jobs {
		if err != nil {
			j.commit, j.err = nil, fmt.Errorf("the log could not be written: %w", err)
		}
		close(j.done)
	}
}

// attemptInWriter keeps a command's panic from ending the only writer.
func (l *Ledger) attemptInWriter(j *job) (tx *Tx, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			tx, err = nil, fmt.Errorf("the command panicked: %v", cause)
		}
	}()
	return l.attempt(j.ctx, j.command)
}
