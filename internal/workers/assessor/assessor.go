// Package assessor has a model evaluator judge the answers that wait for it, off the write path.
//
// The log is the queue: an answer's first assessments name the evaluators that it awaits. The cursor
// stays at the oldest answer without a verdict, so a restart loses none. An answer that fails is
// tried again later and holds up no other; until then its claims are flagged.
package assessor

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"countersign/engine/evaluate"
	"countersign/engine/services"
	"countersign/engine/store"
	"countersign/evidence"
)

const (
	parallel     = 4      // answers in progress
	maxBacklog   = 10_000 // answers held in memory; the rest wait in the log
	firstPause   = time.Second
	longestPause = 5 * time.Minute
	tick         = 250 * time.Millisecond
)

// A job is an answer that awaits the evaluator.
type job struct {
	index  int64
	answer evidence.ID
	items  []evidence.Assessment // kept between attempts, so that no claim is paid for twice

	running bool
	pause   time.Duration
	due     time.Time
	err     error
}

type worker struct {
	engine    *services.Privileged
	evaluator evaluate.Evaluator
	backlog   []*job // in log order
	next      int64  // the first record not yet looked at
	saved     int64
}

// RunOnceInstalled is Run for the built-in model, which is awaited only by answers that it could not judge in time.
func RunOnceInstalled(ctx context.Context, e *services.Privileged, model *evaluate.Model) {
	if model.AwaitInstalled(ctx) {
		Run(ctx, e, model)
	}
}

// Run assesses answers until ctx ends.
func Run(ctx context.Context, e *services.Privileged, evaluator evaluate.Evaluator) {
	w := &worker{engine: e, evaluator: evaluator, next: -1}
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	var attempts sync.WaitGroup
	defer attempts.Wait()
	finished := make(chan *job, parallel)
	for running, failing := 0, false; ; {
		err := w.follow(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			slog.Error("the answers that await an evaluator could not be read", "evaluator", evaluator.Name(), "error", err)
		}
		failing = err != nil
		for _, j := range w.backlog {
			if running < parallel && !j.running && !j.due.After(time.Now()) {
				running, j.running = running+1, true
				attempts.Go(func() {
					j.err = w.assess(ctx, j)
					finished <- j
				})
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		case j := <-finished:
			running--
			w.conclude(ctx, j)
		}
	}
}

func (w *worker) conclude(ctx context.Context, j *job) {
	if j.err == nil {
		w.backlog = slices.DeleteFunc(w.backlog, func(other *job) bool { return other == j })
		return
	}
	j.pause = min(max(firstPause, 2*j.pause), longestPause)
	j.running, j.due = false, time.Now().Add(j.pause)
	if ctx.Err() == nil {
		slog.Warn("an answer could not be assessed, and stays flagged", "evaluator", w.evaluator.Name(),
			"answer", j.answer, "retry_in", j.pause, "error", j.err)
	}
}

var errFull = errors.New("the backlog is full")

// follow adds the log's new answers to the backlog, and saves the place from which a restart goes on.
func (w *worker) follow(ctx context.Context) error {
	log, cursor := w.engine.Core.Store, "assessor:"+w.evaluator.Name()
	if w.next < 0 {
		next, _, err := log.Cursor(ctx, cursor)
		if err != nil {
			return err
		}
		w.next, w.saved = next, next
	}
	if size := w.engine.Core.Ledger.Size(); size > w.next && len(w.backlog) < maxBacklog {
		switch err := log.ScanBesidesEvents(ctx, w.next, size, w.visit); {
		case err == nil:
			w.next = size
		case !errors.Is(err, errFull):
			return err
		}
	}
	oldest := w.next
	if len(w.backlog) > 0 {
		oldest = w.backlog[0].index
	}
	// Saving is a durable write, and a stale cursor costs only a second look at a few records.
	if oldest < w.saved+saveEvery {
		return nil
	}
	w.saved = oldest
	return log.AdvanceCursor(ctx, cursor, oldest)
}

const saveEvery = 1000

func (w *worker) visit(row store.Row) error {
	if len(w.backlog) == maxBacklog {
		return errFull
	}
	if row.Kind == new(evidence.Assessments).Kind() {
		record, err := row.Parse()
		if err != nil {
			return err
		}
		if first, ok := record.Content.(*evidence.Assessments); ok && slices.Contains(first.Awaiting, w.evaluator.Name()) {
			w.backlog = append(w.backlog, &job{index: row.Index, answer: first.Answer})
		}
	}
	w.next = row.Index + 1
	return nil
}
