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
	// A log that gains loadedGrowth records during one question leaves the model loadedShare of the processor.
	// A rate per second would not do: on a slow machine the model itself would keep the log below it.
	loadedGrowth = 64
	loadedShare  = 0.1
)

// turns shares the processor between keys, and between the model and the rest of the service. Keys take turns,
// one question each. The model uses every core while the log is still, half of them while it grows, and rests
// between questions for the longer, the faster it grows.
type turns struct {
	cores   int
	pool    *fair.Pool
	logSize func() int64
	growing atomic.Bool // during the last turn
}

func newTurns() *turns {
	used := min(cores.Count, maxCores)
	pool := fair.NewPool("the model", int64(used), int64(used))
	return &turns{cores: used, pool: pool, logSize: func() int64 { return 0 }}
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
	began, size := time.Now(), t.logSize()
	err = work()
	worked, grown := time.Since(began), t.logSize()-size
	t.growing.Store(grown > 0)
	if grown == 0 {
		release()
		return err
	}
	// The turn lasts through the rest, but the caller need not.
	busy := float64(t.cores/units) / float64(cores.Count)
	load := min(float64(grown)/loadedGrowth, 1)
	time.AfterFunc(time.Duration(float64(worked)*load*(busy/loadedShare-1)), release)
	return err
}
