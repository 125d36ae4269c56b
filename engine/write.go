package engine

import (
	"context"
	"errors"
	"net/http"

	"countersign/engine/api"
	"countersign/engine/ledger"
	"countersign/evidence"
	"countersign/evidence/history"
)

// A Commit is a command's records, with a view that includes them.
type Commit struct {
	*ledger.Commit
	View    *ledger.View
	Written api.Written
}

// Write runs a command for a caller who holds one of the roles, under the contract of
// ledger.Ledger.Do. The caller is authorized inside each attempt, so the check is atomic with the
// commit.
func (e *Core) Write(ctx context.Context, c Caller, roles []string, command ledger.Command) (*Commit, error) {
	release, err := e.pools.writer.Acquire(ctx, c.Account(), 1)
	if err != nil {
		return nil, AsProblem(err)
	}
	defer release()
	done, err := e.ledger.Do(ctx, c.once, func(tx *ledger.Tx) error {
		if err := c.Admit(tx.View, roles); err != nil {
			return err
		}
		if err := command(tx); err != nil {
			return err
		}
		return checkLimits(tx)
	})
	if refused, ok := errors.AsType[*refusal](err); ok {
		return nil, e.recordRefusal(ctx, c, refused)
	}
	if err != nil {
		return nil, AsProblem(err)
	}
	result := &Commit{Commit: done, View: e.ledger.View(ctx)}
	if len(done.Records) == 0 {
		return result, nil
	}
	if done.Last().Content == nil {
		return nil, Erased()
	}
	proof, err := done.Proof()
	last := done.Last()
	result.Written = api.Written{
		Log:      &api.Log{Index: last.Index, Entry: last.RawHeader, Proof: proof},
		Replayed: done.Replayed, Unchanged: done.Unchanged,
	}
	return result, err
}

// WriteOnly is Write for a command whose reply is only its inclusion proof.
func (e *Core) WriteOnly(ctx context.Context, c Caller, roles []string, command ledger.Command) (*api.Written, error) {
	done, err := e.Write(ctx, c, roles, command)
	if err != nil {
		return nil, err
	}
	return &done.Written, nil
}

// errRehearsed aborts a dry run that would otherwise have committed.
var errRehearsed = errors.New("rehearsed")

// Rehearse is a dry run of a command: it returns the command's error, and stores nothing.
func (e *Core) Rehearse(ctx context.Context, c Caller, roles []string, command ledger.Command) error {
	_, err := e.ledger.Do(ctx, nil, func(tx *ledger.Tx) error {
		if err := c.Admit(tx.View, roles); err != nil {
			return err
		}
		if err := command(tx); err != nil {
			return err
		}
		return errRehearsed
	})
	if errors.Is(err, errRehearsed) {
		return nil
	}
	return AsProblem(err)
}

// LastOf returns a commit's last record of one type, with its content.
func LastOf[T any](done *Commit) (*evidence.Record, *T) {
	for i := len(done.Records) - 1; i >= 0; i-- {
		if content, ok := any(done.Records[i].Content).(*T); ok {
			return done.Records[i], content
		}
	}
	return nil, nil
}

// CaseOf returns the state of the case that a record went into.
func (done *Commit) CaseOf(r *evidence.Record) (*history.Case, error) {
	c := done.View.Stream(r.Stream).Case
	if err := done.View.Err(); err != nil {
		return nil, err
	}
	if c == nil {
		return nil, Erased()
	}
	return c, nil
}

// Erased returns the refusal for a request about something that was erased.
func Erased() error {
	return api.Refuse(http.StatusConflict, api.CodeErased,
		"this was erased, and its name is never used again; choose another")
}
