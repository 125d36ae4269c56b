package evaluate

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

const pairTime = 100 * time.Millisecond

// flood has a key ask many questions at once, and returns a function that waits for them.
func flood(t *testing.T, turns *turns, key string, questions int, work func()) (wait func()) {
	var asking sync.WaitGroup
	for range questions {
		asking.Go(func() {
			if err := turns.take(t.Context(), key, func() error { work(); return nil }); err != nil {
				t.Error(err)
			}
		})
	}
	return asking.Wait
}

func TestAKeyDoesNotWaitForAnothersBacklog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		turns, began, work := newTurns(), time.Now(), func() { time.Sleep(pairTime) }
		greedy := flood(t, turns, "greedy", 50*turns.cores, work)
		synctest.Wait()
		flood(t, turns, "modest", 1, work)()
		if waited := time.Since(began); waited > 2*pairTime {
			t.Errorf("one question took %v", waited)
		}
		if greedy(); time.Since(began) > 51*pairTime {
			t.Errorf("a still log left cores idle: all took %v", time.Since(began))
		}
	})
}

func TestTheModelYieldsToALoadedLog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const questions = 60
		turns, began, size := newTurns(), time.Now(), new(atomic.Int64)
		turns.logSize = size.Load
		flood(t, turns, "agent", questions, func() { time.Sleep(pairTime); size.Add(loadedGrowth) })()
		available := time.Since(began) * time.Duration(runtime.GOMAXPROCS(0))
		if share := float64(questions*pairTime) / float64(available); share > 1.2*loadedShare {
			t.Errorf("the model took %.2f of the processor", share)
		}
	})
}

// One caller that writes a hundred records a second leaves the machine nearly idle.
func TestASteadyWriterDoesNotStarveTheModel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const questions = 60
		turns, began, size := newTurns(), time.Now(), new(atomic.Int64)
		turns.logSize = size.Load
		flood(t, turns, "agent", questions, func() { time.Sleep(pairTime); size.Add(int64(10 / max(turns.cores/2, 1))) })()
		if took := time.Since(began); took > 2*questions*pairTime {
			t.Errorf("%d questions took %v", questions, took)
		}
	})
}
