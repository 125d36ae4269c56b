package evaluate

import (
	"context"
	"sync/atomic"
	"time"

	"countersign/engine/fair"
	"countersign/models/cores"
)

const (
	// maxCores bounds the model's working memory, which is up to 55 MB for each.
	maxCores = 4
	// A loaded log leaves the model loadedShare of the processor. It is loaded if, during one question, it gains
	// loadedGrowth records and its writer is busy for loadedWriter of the time. Neither is enough alone: a long question
	// sees many records of a trickle, and a slow disk keeps the writer busy with a few.
	loadedShare  = 0.1
	loadedGrowth = 64
	loadedWriter = 0.5
	// idleWriter is the share of the time up to which a busy writer counts for nothing.
	idleWriter = 0.25
)

// An Activity returns a log's size, and for how long its writer has worked in all.
type Activity func() (size int64, busy time.Duration)

// turns shares the processor between keys, and between the model and the rest of the service. Keys take turns,
// one question each. The model uses every core while the log is still, half of them while it grows, and rests
// between questions for the longer, the more it is loaded.
type turns struct {
	cores   int
	pool    *fair.Pool
	log     Activity
	growing atomic.Bool // during the last turn
}

func newTurns() *turns {
	used := min(cores.Count, maxCores)
	pool := fair.NewPool("the model", int64(used), int64(used))
	return &turns{cores: used, pool: pool, log: func() (int64, time.Duration) { return 0, 0 }}
}

func (t *turns) take(ctx context.Context, key string, work func() error) error {
	units := 1
	if t.growing.Load() {
		units = min(2, t.cores)
	}
	release, err := t.pool.Acquire(ctx, key, int64(units))
	if err != nil {
		return err
	}
	began := time.Now()
	sizeBefore, busyBefore := t.log()
	err = work()
	size, busy := t.log()
	worked, grown := time.Since(began), size-sizeBefore
	t.growing.Store(grown > 0)
	if grown == 0 {
		release()
		return err
	}
	used := float64(t.cores/units) / float64(cores.Count)
	writing := float64(busy-busyBefore) / float64(max(worked, 1))
	load := max(0, min(1, float64(grown)/loadedGrowth, (writing-idleWriter)/(loadedWriter-idleWriter)))
	// The turn lasts through the rest, but the caller need not.
	time.AfterFunc(time.Duration(float64(worked)*load*(used/loadedShare-1)), release)
	return err
}
