package evaluate

import (
	"runtime"
	"sync"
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

// timeBeside returns how long some questions take beside a log that gains so many records during each, and whose
// writer is busy for a share of the time.
func timeBeside(t *testing.T, questions int, growth int64, writing float64) time.Duration {
	turns, began := newTurns(), time.Now()
	turns.log = func() (int64, time.Duration) {
		passed := time.Since(began)
		return growth * int64(passed) / int64(pairTime), time.Duration(writing * float64(passed))
	}
	flood(t, turns, "agent", questions, func() { time.Sleep(pairTime) })()
	return time.Since(began)
}

func TestTheModelYieldsToALoadedLog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const questions = 60
		available := timeBeside(t, questions, loadedGrowth, loadedWriter) * time.Duration(runtime.GOMAXPROCS(0))
		if share := float64(questions*pairTime) / float64(available); share > 1.2*loadedShare {
			t.Errorf("the model took %.2f of the processor", share)
		}
	})
}

func TestASteadyWriterDoesNotStarveTheModel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const questions = 60
		for name, took := range map[string]time.Duration{
			"few records on a slow disk":  timeBeside(t, questions, 10, 1),
			"many records on a fast disk": timeBeside(t, questions, loadedGrowth, 0.2),
		} {
			if took > 2*questions*pairTime {
				t.Errorf("beside %s, %d questions took %v", name, questions, took)
			}
		}
	})
}
