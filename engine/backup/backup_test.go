package backup_test

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"countersign/engine/audit"
	"countersign/engine/backup"
	"countersign/engine/ledger"
	"countersign/engine/ledger/ledgertest"
	"countersign/engine/store"
	"countersign/engine/store/storetest"
	"countersign/evidence"
)

func file(t *testing.T) *store.Store {
	return storetest.Open(t, filepath.Join(t.TempDir(), "backup.db"))
}

func copied(t *testing.T, from, to *store.Store) *store.Store {
	t.Helper()
	if _, err := backup.Copy(t.Context(), from, to, audit.Options{}); err != nil {
		t.Fatal(err)
	}
	return to
}

func signs(t *testing.T, s *store.Store, keys ledger.Keyring, options ...ledger.Option) error {
	l, err := ledger.Open(t.Context(), s, keys, ledger.NewClock(time.Now), options...)
	if err == nil {
		l.Close()
	}
	return err
}

// writeUntilRefused returns a function that waits for the writer to stop, and
// gives the size that it was last told is durable.
func writeUntilRefused(ctx context.Context, l *ledgertest.Log, loan ledgertest.Loan) func() int64 {
	var acknowledged atomic.Int64
	var writing sync.WaitGroup
	acknowledged.Store(l.Size())
	writing.Go(func() {
		for ctx.Err() == nil {
			commit, err := l.Do(ctx, nil, func(tx *ledger.Tx) error {
				tx.Append(loan.Case, ledgertest.Agent, &evidence.Run{ID: loan.Case.NewID()})
				return nil
			})
			if err != nil {
				return
			}
			acknowledged.Store(commit.Last().Index + 1)
		}
	})
	return func() int64 { writing.Wait(); return acknowledged.Load() }
}

func TestABackupIsOneMomentOfAStoreInUse(t *testing.T) {
	l := ledgertest.New(t)
	l.Erase(l.AddLoan("erased", 1))
	loan := l.AddLoan("busy", 9000) // more than one transaction of the copy holds
	ctx, stop := context.WithCancel(t.Context())
	defer writeUntilRefused(ctx, l.Replica(), loan)()
	defer stop()
	saved := copied(t, l.Store, file(t))
	if err := signs(t, saved, l.Keys); !errors.Is(err, ledger.ErrFrozen) {
		t.Errorf("opening the backup gave %v", err)
	}
	if _, err := backup.Copy(t.Context(), saved, l.Store, audit.Options{}); !errors.Is(err, store.ErrNotEmpty) {
		t.Errorf("restoring over the log gave %v", err)
	}
}

func TestADamagedStoreGivesNoUsableCopy(t *testing.T) {
	l := ledgertest.New(t)
	loan := l.AddLoan("damaged", 1)
	storetest.Exec(t, l.Location, "UPDATE records SET body = NULL WHERE idx = 2")
	bad := file(t)
	for _, run := range []func(context.Context, *store.Store, *store.Store, audit.Options) (*audit.Report, error){backup.Copy, backup.Move} {
		if _, err := run(t.Context(), l.Store, bad, audit.Options{}); !errors.Is(err, audit.ErrFailed) {
			t.Errorf("got %v", err)
		}
	}
	if err := signs(t, bad, l.Keys, ledger.Thaw()); !errors.Is(err, ledger.ErrFrozen) {
		t.Errorf("thawing the copy gave %v", err)
	}
	l.Append(loan.Case, loan.Message()) // the failed move left the log where it was
}

func TestAMoveLosesNothingAndLeavesOneLog(t *testing.T) {
	l := ledgertest.NewAt(t, filepath.Join(t.TempDir(), "old.db"))
	loan, to := l.AddLoan("moved", 3), storetest.Open(t, storetest.Location(t))
	if err := l.Store.AdvanceCursor(t.Context(), "hook", 5); err != nil {
		t.Fatal(err)
	}
	acknowledged := writeUntilRefused(t.Context(), l.Replica(), loan)
	report, err := backup.Move(t.Context(), l.Store, to, audit.Options{})
	if err != nil {
		t.Fatal(err)
	}
	old, _ := l.Store.Head(t.Context())
	next, _, _ := to.Cursor(t.Context(), "hook")
	if size := acknowledged(); report.Records != size || report.Checkpoint != string(old.Checkpoint) || next != 5 {
		t.Errorf("%d records were acknowledged, the cursor is at %d, and the copy is %+v", size, next, report)
	}
	if here, there := signs(t, l.Store, l.Keys), signs(t, to, l.Keys); !errors.Is(here, ledger.ErrFrozen) || there != nil {
		t.Errorf("the old store gives %v, and the new one %v", here, there)
	}
	if _, err := backup.Move(t.Context(), l.Store, file(t), audit.Options{}); err == nil {
		t.Error("the log was moved to a second place")
	}
	// As if the move had been cut short before its last step.
	if err := to.Freeze(t.Context(), store.Copying); err != nil {
		t.Fatal(err)
	}
	if _, err := backup.Move(t.Context(), l.Store, to, audit.Options{}); errors.Join(err, signs(t, to, l.Keys)) != nil {
		t.Errorf("finishing the move gave %v", err)
	}
}

func TestGoingOnFromAnOlderBackup(t *testing.T) {
	keptPath, ctx, clock := filepath.Join(t.TempDir(), "checkpoint"), t.Context(), ledger.NewClock(time.Now)
	keep := ledger.KeepCheckpoint(keptPath)
	l := ledgertest.New(t, keep)
	loan := l.AddLoan("open", 0)
	l.Append(evidence.NewStreamID(), &evidence.Key{Name: "since-revoked"})
	if err := l.Store.AddTicket(ctx, evidence.Digest{1}, store.Ticket{Expires: 9}); err != nil {
		t.Fatal(err)
	}
	saved := copied(t, l.Store, file(t))
	if err := backup.Resume(ctx, copied(t, saved, file(t)), l.Keys, clock, keptPath); err != nil {
		t.Errorf("with nothing lost: %v", err)
	}
	lost := l.AddLoan("lost", 0)
	kept := l.Append(lost.Case, lost.Message()).Checkpoint

	restored := copied(t, saved, storetest.Open(t, storetest.Location(t)))
	if err := backup.Resume(ctx, restored, l.Keys, clock, keptPath); !errors.Is(err, ledger.ErrBehind) {
		t.Errorf("with records lost: %v", err)
	}
	if _, err := backup.GoOn(ctx, restored, l.Keys, clock, ledgertest.Origin, kept); err == nil {
		t.Error("the log went on under its old origin")
	}
	r, err := backup.GoOn(ctx, restored, l.Keys, clock, "test.example/second", kept)
	if err != nil {
		t.Fatal(err)
	}
	pin := l.View(ctx).Stream(loan.Case).Case.Proposal(loan.Proposal).Pin.Digest
	open := backup.Open{ID: loan.Proposal, Case: "open", Action: "loan.approve", Status: evidence.Pending, Grant: evidence.GrantID(loan.Case, pin)}
	if r.Size != 7 || r.Lost != 6 || !slices.Equal(r.Keys, []string{"since-revoked"}) || !slices.Equal(r.Proposals, []backup.Open{open}) {
		t.Errorf("got %+v", r)
	}
	if _, found, _ := restored.Ticket(ctx, evidence.Digest{1}, 0); found {
		t.Error("a session came back")
	}
	report, err := audit.Run(ctx, restored, audit.Options{Kept: kept})
	if err != nil || report.Err() != nil || !strings.HasPrefix(report.Checkpoint, "test.example/second\n8\n") {
		t.Errorf("got %+v, %v", report, err)
	}
	if err := signs(t, restored, l.Keys, keep); err != nil {
		t.Errorf("a replica that kept a checkpoint of the old origin: %v", err)
	}
}
