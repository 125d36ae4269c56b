package ledger_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"countersign/engine/ledger"
	"countersign/engine/ledger/ledgertest"
	"countersign/engine/store"
	"countersign/engine/store/storetest"
	"countersign/evidence"
)

func reopen(t *testing.T, l *ledgertest.Log, keys ledger.Keyring, options ...ledger.Option) error {
	opened, err := ledger.Open(t.Context(), l.Store, keys, ledger.NewClock(time.Now), options...)
	if err == nil {
		opened.Close()
	}
	return err
}

// rewinder returns a function that takes the store back to where it is now.
func rewinder(t *testing.T, l *ledgertest.Log) func() {
	head, err := l.Store.Head(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return func() {
		storetest.Exec(t, l.Location, "UPDATE head SET size = $1, checkpoint = $2", head.Size, head.Checkpoint)
		storetest.Exec(t, l.Location, "DELETE FROM records WHERE idx >= $1", head.Size)
	}
}

func TestAnEditedTreeIsNeverSigned(t *testing.T) {
	for _, edit := range []string{
		"UPDATE records SET hashes = (SELECT hashes FROM records WHERE idx = 2) WHERE idx = 6",
		"DELETE FROM records WHERE idx = 3",
		"UPDATE head SET size = size - 1",
		"DELETE FROM head",
	} {
		l := ledgertest.New(t)
		l.AddLoan("edited", 1)
		storetest.Exec(t, l.Location, edit)
		if reopen(t, l, l.Keys) == nil {
			t.Errorf("the ledger opened after %s", edit)
		}
	}
}

func TestAnotherKeyDoesNotOpenTheLog(t *testing.T) {
	if reopen(t, ledgertest.New(t), ledgertest.New(t).Keys) == nil {
		t.Error("the ledger opened")
	}
}

func TestARewoundStoreIsNeverSigned(t *testing.T) {
	path := filepath.Join(t.TempDir(), "checkpoint")
	keep := ledger.KeepCheckpoint(path)
	l := ledgertest.New(t, keep)
	loan := l.AddLoan("rewound", 0)
	rewind := rewinder(t, l)
	commit := l.Append(loan.Case, loan.Message())
	if kept, _ := os.ReadFile(path); !bytes.Equal(kept, commit.Checkpoint) {
		t.Fatalf("after a reply the file holds %q", kept)
	}
	if err := reopen(t, l, l.Keys, keep); err != nil {
		t.Fatal(err)
	}
	rewind()
	for _, when := range []string{"shorter", "as long, but different"} {
		if _, err := l.Do(t.Context(), nil, message(loan)); !errors.Is(err, ledger.ErrBehind) {
			t.Errorf("%s: the running ledger gave %v", when, err)
		}
		if err := reopen(t, l, l.Keys, keep); !errors.Is(err, ledger.ErrBehind) {
			t.Errorf("%s: opening gave %v", when, err)
		}
		l.Replica().Append(loan.Case, loan.Message())
	}
	if _, err := ledger.Open(t.Context(), storetest.Open(t, storetest.Location(t)), l.Keys, ledger.NewClock(time.Now), keep); !errors.Is(err, ledger.ErrBehind) {
		t.Errorf("an empty store gave %v", err)
	}
}

func TestAFrozenStoreTakesNoRecord(t *testing.T) {
	l := ledgertest.New(t)
	loan := l.AddLoan("frozen", 0)
	for _, why := range []store.Freeze{store.Copying, store.Moved, store.Backup} {
		if err := l.Store.Freeze(t.Context(), why); err != nil {
			t.Fatal(err)
		}
		if _, err := l.Do(t.Context(), nil, message(loan)); !errors.Is(err, ledger.ErrFrozen) || !errors.Is(l.Ready(t.Context()), ledger.ErrFrozen) {
			t.Errorf("%s: writing gave %v", why, err)
		}
		if err := reopen(t, l, l.Keys, ledger.Thaw()); (err == nil) != (why == store.Backup) {
			t.Errorf("%s: thawing gave %v", why, err)
		}
	}
}

func TestAFailedBatchLeavesNothing(t *testing.T) {
	l := ledgertest.New(t)
	loan := l.AddLoan("failed", 0)
	storetest.Exec(t, l.Location, "ALTER TABLE cases RENAME TO away")
	size := l.Size()
	_, err := l.Do(t.Context(), nil, func(tx *ledger.Tx) error {
		tx.Append(loan.Case, ledgertest.Host, &evidence.Hold{})
		return nil
	})
	if err == nil || l.View(t.Context()).Stream(loan.Case).Case.Hold != nil {
		t.Fatalf("the batch gave %v, or stayed in memory", err)
	}
	storetest.Exec(t, l.Location, "ALTER TABLE away RENAME TO cases")
	if index := l.Append(loan.Case, loan.Message()).Last().Index; index != size {
		t.Errorf("the next record is %d, not %d", index, size)
	}
}

func TestLogTimeOutlastsJumpsOfTheClock(t *testing.T) {
	l := ledgertest.New(t)
	loan, wall := l.AddLoan("clock", 0), time.Now()
	writeAt := func(jump time.Duration) time.Duration {
		opened, err := ledger.Open(t.Context(), l.Store, l.Keys, ledger.NewClock(func() time.Time { return wall.Add(jump) }))
		if err != nil {
			t.Fatal(err)
		}
		defer opened.Close()
		start := opened.Now()
		time.Sleep(time.Millisecond)
		commit, err := opened.Do(t.Context(), nil, message(loan))
		if err != nil || commit.Last().Time <= start {
			t.Fatalf("log time stood still, or: %v", err)
		}
		return commit.Last().Time.UTC().Sub(wall).Round(time.Hour)
	}
	// It follows forwards, stays backwards, counts time while stopped, and does not
	// count the clock's correction as such time.
	for _, step := range [][2]time.Duration{{24, 24}, {-48, 24}, {-45, 27}, {28, 28}} {
		if got := writeAt(step[0] * time.Hour); got != step[1]*time.Hour {
			t.Errorf("with the clock at %+dh, log time is at %v", step[0], got)
		}
	}
}
