package ledger_test

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/transparency-dev/formats/proof"
	"golang.org/x/mod/sumdb/tlog"

	"countersign/engine/ledger"
	"countersign/engine/ledger/ledgertest"
	"countersign/evidence"
	"countersign/evidence/history"
)

func checkProof(t *testing.T, c *ledger.Commit, key string) {
	t.Helper()
	text, err := c.Proof()
	var p proof.TLogProof
	if err == nil {
		err = p.Unmarshal([]byte(text))
	}
	if want := string(p.Marshal()); text != want {
		t.Errorf("the proof is spelled\n%s\nand by the formats library\n%s", text, want)
	}
	tree, signErr := evidence.OpenCheckpoint(p.Checkpoint, key)
	var path tlog.RecordProof
	for _, hash := range p.Hashes {
		path = append(path, hash)
	}
	if err := errors.Join(err, signErr, tlog.CheckRecord(path, tree.N, tree.Hash, int64(p.Index), tlog.RecordHash(c.Last().RawHeader))); err != nil {
		t.Errorf("the proof of record %d: %v", c.Last().Index, err)
	}
}

func logKey(t *testing.T, l *ledgertest.Log) string {
	return l.View(t.Context()).Stream(evidence.LogStream).Log.Key()
}

func stored(t *testing.T, l *ledgertest.Log, id evidence.StreamID) *history.Stream {
	t.Helper()
	state, err := ledger.Load(t.Context(), l.Store, id)
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func message(loan ledgertest.Loan) ledger.Command {
	return func(tx *ledger.Tx) error {
		tx.Append(loan.Case, ledgertest.Agent, loan.Message())
		return nil
	}
}

// race runs 64 clients, spread over three processes' worth of ledgers.
func race(first *ledgertest.Log, client func(*ledgertest.Log)) {
	replicas := []*ledgertest.Log{first, first.Replica(), first.Replica()}
	var clients sync.WaitGroup
	for i := range 64 {
		clients.Go(func() { client(replicas[i%len(replicas)]) })
	}
	clients.Wait()
}

func TestManyWritersGiveOneStreamAndEachAProof(t *testing.T) {
	l := ledgertest.New(t)
	loan, key := l.AddLoan("hot", 0), logKey(t, l)
	race(l, func(l *ledgertest.Log) {
		for range 10 {
			commit, err := l.Do(t.Context(), nil, message(loan))
			if err != nil {
				t.Error(err)
				return
			}
			checkProof(t, commit, key)
		}
	})
	if events := stored(t, l, loan.Case).Case.Run(loan.Run).Events; events != 640 {
		t.Errorf("the run has %d events, not 640", events)
	}
}

func TestARaceHasOneWinner(t *testing.T) {
	l := ledgertest.New(t)
	loan, errTaken := l.AddLoan("one", 0), errors.New("taken")
	var winners atomic.Int64
	race(l, func(l *ledgertest.Log) {
		_, err := l.Do(t.Context(), nil, func(tx *ledger.Tx) error {
			if tx.Stream(loan.Case).Case.Proposal(loan.Proposal).Grant != nil {
				return errTaken
			}
			tx.Append(loan.Case, ledgertest.Agent, &evidence.Grant{Proposal: loan.Proposal})
			return nil
		})
		if err == nil {
			winners.Add(1)
		} else if !errors.Is(err, errTaken) {
			t.Error(err)
		}
	})
	if winners.Load() != 1 {
		t.Errorf("%d winners", winners.Load())
	}
}

func TestAnIdempotencyKeyWritesOnce(t *testing.T) {
	l := ledgertest.New(t)
	loan, key := l.AddLoan("once", 0), logKey(t, l)
	once, index := &ledger.Idempotency{Scope: evidence.Digest{1}, Request: evidence.Digest{2}}, l.Size()
	var fresh atomic.Int64
	race(l, func(l *ledgertest.Log) {
		commit, err := l.Do(t.Context(), once, message(loan))
		if err != nil || commit.Last().Index != index {
			t.Errorf("got %v, %v", commit, err)
			return
		}
		if checkProof(t, commit, key); !commit.Replayed {
			fresh.Add(1)
		}
	})
	if fresh.Load() != 1 {
		t.Errorf("%d requests wrote", fresh.Load())
	}
	if commit, err := l.Do(t.Context(), once, func(*ledger.Tx) error { return nil }); err != nil || !commit.Replayed {
		t.Errorf("a repeat with nothing left to do gave %v, %v", commit, err)
	}
	if _, err := l.Do(t.Context(), &ledger.Idempotency{Scope: once.Scope}, message(loan)); !errors.Is(err, ledger.ErrKeyReused) {
		t.Errorf("another request with the key gave %v", err)
	}
}

func TestARecordThatDoesNotFitFailsOnlyItsCommand(t *testing.T) {
	l := ledgertest.New(t)
	loan := l.AddLoan("mixed", 0)
	stray := ledgertest.Loan{Case: loan.Case, Run: loan.Case.NewID()}
	var turn atomic.Int64
	race(l, func(l *ledgertest.Log) {
		if turn.Add(1)%4 == 0 {
			if _, err := l.Do(t.Context(), nil, message(stray)); err == nil {
				t.Error("an event of no run was written")
			}
		} else if _, err := l.Do(t.Context(), nil, message(loan)); err != nil {
			t.Error(err)
		}
	})
	if events := stored(t, l, loan.Case).Case.Run(loan.Run).Events; events != 48 {
		t.Errorf("the run has %d events, not 48", events)
	}
}

func TestACommandSeesWhatAnotherProcessAcknowledged(t *testing.T) {
	l := ledgertest.New(t)
	other, loan := l.Replica(), l.AddLoan("seen", 0)
	for i := range 20 {
		l.Append(loan.Case, loan.Message())
		var events int
		other.Must(func(tx *ledger.Tx) { events = tx.Stream(loan.Case).Case.Run(loan.Run).Events })
		if events != i+1 {
			t.Fatalf("saw %d events of %d", events, i+1)
		}
	}
	grown, stop := other.Watch(ledger.Revision(loan.Case))
	defer stop()
	l.Erase(loan)
	<-grown
	if state := other.View(t.Context()).Stream(loan.Case); state.Case != nil || state.Erasure == nil {
		t.Errorf("after an erasure the other process holds %+v", state)
	}
}

func TestEveryProcessSignsWithARotatedKey(t *testing.T) {
	l := ledgertest.New(t)
	other, loan := l.Replica(), l.AddLoan("rotated", 0)
	next := l.Rotate()
	checkProof(t, other.Append(loan.Case, loan.Message()), next)
	checkProof(t, l.Must(func(tx *ledger.Tx) { tx.Unchanged(1) }), next)
}

func TestASlowCommandThatKeepsLosingHoldsUpOnlyItsOwnCase(t *testing.T) {
	l := ledgertest.New(t)
	busy, other := l.AddLoan("busy", 0), l.AddLoan("other", 0)
	hold := func(tx *ledger.Tx) {
		tx.Append(busy.Case, ledgertest.Agent, &evidence.Hold{Reason: "changes the revision"})
	}
	var rivals sync.WaitGroup
	tries := 0
	_, err := l.Do(t.Context(), nil, func(tx *ledger.Tx) error {
		tries++
		tx.Stream(busy.Case)
		l.Append(other.Case, other.Message()) // this would never return inside the writer
		overtaken := make(chan struct{})
		rivals.Go(func() {
			defer close(overtaken)
			l.Must(hold)
		})
		select {
		case <-overtaken:
		case <-time.After(500 * time.Millisecond): // the rival waits for this command's turn
		}
		hold(tx)
		return nil
	})
	if rivals.Wait(); err != nil || tries > 4 {
		t.Errorf("after %d tries: %v", tries, err)
	}
}

func TestEventsDoNotWakeThoseWhoWaitForARevision(t *testing.T) {
	l := ledgertest.New(t)
	other, loan := l.Replica(), l.AddLoan("quiet", 0)
	for _, watcher := range []*ledgertest.Log{l, other} {
		watcher.Must(func(*ledger.Tx) {}) // catches up
		revised, stopRevised := watcher.Watch(ledger.Revision(loan.Case))
		grown, stopGrown := watcher.Watch(ledger.Growth(loan.Case))
		l.Append(loan.Case, loan.Message())
		<-grown
		watcher.Size() // returns once the wake-ups are over
		select {
		case <-revised:
			t.Error("an event woke a watcher of revisions")
		default:
		}
		l.Append(loan.Case, &evidence.Hold{Reason: "changes the revision"})
		<-revised
		stopRevised()
		stopGrown()
	}
}
