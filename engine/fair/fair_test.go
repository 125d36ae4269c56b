package fair

import (
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestAGreedyCallerWaitsAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool, began := NewPool("tests", 3, 2), time.Now()
		var greedy sync.WaitGroup
		for range 100 {
			greedy.Go(func() {
				if release, err := pool.Acquire(t.Context(), "greedy", 1); err == nil {
					time.Sleep(10 * time.Second)
					release()
				} else if !errors.Is(err, ErrBusy) {
					t.Error(err)
				}
			})
		}
		synctest.Wait()
		release, err := pool.Acquire(t.Context(), "modest", 1)
		if err != nil || time.Since(began) > 0 {
			t.Fatalf("the modest caller waited %s: %v", time.Since(began), err)
		}
		release()
		if greedy.Wait(); len(pool.shares) > 0 {
			t.Errorf("%d callers are remembered", len(pool.shares))
		}
	})
}

func TestNobodyEverHoldsMoreThanTheLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const total, perCaller = 10, 4
		pool, random, held := NewPool("tests", total, perCaller), rand.New(rand.NewPCG(1, 2)), map[string]int64{}
		var mu sync.Mutex
		note := func(caller string, n int64) {
			mu.Lock()
			defer mu.Unlock()
			held[caller] += n
			if held["all"] += n; held[caller] > perCaller || held["all"] > total {
				t.Errorf("held: %v", held)
			}
		}
		var callers sync.WaitGroup
		for range 500 {
			caller, n, lasts := string(rune('a'+random.IntN(5))), 1+random.Int64N(6), random.Int64N(1e7)
			callers.Go(func() {
				release, err := pool.Acquire(t.Context(), caller, n)
				if err != nil {
					t.Error(err)
					return
				}
				note(caller, min(n, perCaller))
				time.Sleep(time.Duration(lasts))
				note(caller, -min(n, perCaller))
				release()
			})
		}
		callers.Wait()
	})
}

func TestARequestHoldsAPoolOnceAndUntilItEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool, first, second := NewPool("tests", 2, 1), &Request{}, &Request{}
		ctx := first.Begin(t.Context())
		if err := errors.Join(pool.Hold(ctx, 1), pool.Hold(ctx, 1)); err != nil {
			t.Fatal(err)
		}
		ctx = second.Begin(t.Context())
		if err := pool.Hold(ctx, 1); !errors.Is(err, ErrBusy) {
			t.Fatalf("a second request got %v", err)
		}
		if err := pool.Hold(Unmetered(ctx), 1); err != nil {
			t.Fatal(err)
		}
		first.End()
		if err := pool.Hold(ctx, 1); err != nil {
			t.Fatal(err)
		}
	})
}

type slowReceiver struct{}

func (slowReceiver) Write(data []byte) (int, error) {
	time.Sleep(time.Minute)
	return len(data), nil
}

func TestProducersWorkInTurnsAndWaitForReceiversTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool, began := NewPatientPool(1, 1), time.Now()
		var producing sync.WaitGroup
		for range 5 {
			producing.Go(func() {
				if err := pool.Produce(t.Context(), slowReceiver{}, func(w io.Writer) error {
					time.Sleep(time.Second)
					_, err := w.Write(nil)
					return err
				}); err != nil {
					t.Error(err)
				}
			})
		}
		if producing.Wait(); time.Since(began) != time.Minute+5*time.Second {
			t.Errorf("they took %v", time.Since(began))
		}
	})
}

func TestARefusalSaysWhatIsScarceAndWhoHasIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := NewPool("scans", 1, 1)
		if _, err := pool.Acquire(t.Context(), "first", 1); err != nil {
			t.Fatal(err)
		}
		for caller, want := range map[string]string{
			"first": "this caller's earlier requests still use its share for scans",
			"other": "other callers still use all the room for scans",
		} {
			if _, err := pool.Acquire(t.Context(), caller, 1); !errors.Is(err, ErrBusy) || !strings.HasSuffix(err.Error(), want) {
				t.Errorf("%s got %v", caller, err)
			}
		}
	})
}
