package engine

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"countersign/approvals"
	"countersign/engine/api"
	"countersign/engine/ledger"
	"countersign/evidence"
	"countersign/evidence/history"
)

// Retention is how many months a case is kept after its final result. Zero means
// that the policy does not say, and then no case is ever due.
type Retention int

// RetentionOf returns the retention of the policy in force.
func RetentionOf(w history.World) (Retention, error) {
	pol, err := approvals.PolicyInForce(w)
	if err != nil || pol == nil {
		return 0, err
	}
	return Retention(pol.RetentionMonths), nil
}

// Until returns the end of a case's retention period. It is zero if there is no
// retention, or while a proposal is open. A later run or document starts the
// period again, so a case with no proposal has one too.
func (r Retention) Until(c *history.Case) evidence.Time {
	if r == 0 || c == nil {
		return 0
	}
	last := c.Opened
	for _, p := range c.Proposals {
		if p.Status.Live() || p.Status.InFlight() {
			return 0
		}
		last = max(last, p.Updated)
	}
	if n := len(c.Runs); n > 0 {
		last = max(last, c.Runs[n-1].Time)
	}
	if n := len(c.Documents); n > 0 {
		last = max(last, c.Documents[n-1].Time)
	}
	// A day that the last month lacks runs on into the next, so the period is never short.
	return evidence.TimeOf(last.UTC().AddDate(0, int(r), 0))
}

// Over reports whether a case's retention period has ended.
func (r Retention) Over(c *history.Case, now evidence.Time) bool {
	until := r.Until(c)
	return until != 0 && until <= now
}

// Protects reports whether the policy still wants a case kept.
func (r Retention) Protects(c *history.Case, now evidence.Time) bool {
	return r != 0 && !r.Over(c, now)
}

// lastDue returns a time from which on no case that was opened can be over its period.
func (r Retention) lastDue(now evidence.Time) evidence.Time {
	if r == 0 {
		return 1
	}
	return max(1, evidence.TimeOf(now.UTC().AddDate(0, -int(r), 0).Add(time.Second)))
}

// PlaceHold keeps a case from being erased, at once. A case has one hold, so a
// further reason is added to it, for whoever lifts it to see.
func (e *Engine) PlaceHold(ctx context.Context, c Caller, r *api.HoldRequest) (*api.Written, error) {
	return e.changeHold(ctx, c, api.PlaceHold.Roles, r, func(tx *ledger.Tx, matter *history.Case) error {
		switch hold := matter.Hold; {
		case hold == nil:
			tx.Append(matter.Stream, c.Actor, &evidence.Hold{Reason: r.Reason})
		case slices.Contains(strings.Split(hold.Content.Reason, "\n"), r.Reason):
			tx.Unchanged(hold.Index)
		default:
			tx.Append(matter.Stream, c.Actor, &evidence.Hold{Reason: hold.Content.Reason + "\n" + r.Reason})
		}
		return nil
	})
}

// LiftHold lifts a case's legal hold.
func (e *Engine) LiftHold(ctx context.Context, c Caller, r *api.HoldRequest) (*api.Written, error) {
	return e.changeHold(ctx, c, api.LiftHold.Roles, r, func(tx *ledger.Tx, matter *history.Case) error {
		tx.Append(matter.Stream, c.Actor, &evidence.Hold{Lifted: true, Reason: r.Reason})
		return unless(matter.Hold != nil, "the case is under no legal hold")
	})
}

func (e *Engine) changeHold(ctx context.Context, c Caller, roles []string, r *api.HoldRequest, change func(*ledger.Tx, *history.Case) error) (*api.Written, error) {
	return e.writeOnly(ctx, c, roles, func(tx *ledger.Tx) error {
		s, err := e.findCase(tx.View, c, r.Case)
		switch err := cmp.Or(err, checkLine("/reason", r.Reason)); {
		case err != nil:
			return err
		case strings.TrimSpace(r.Reason) == "":
			return invalid("/reason", "is missing")
		case s.Case == nil:
			return api.Refuse(http.StatusConflict, api.CodeErased, "the case is already erased")
		case s.Case.Name == "":
			return api.NotFound("case", r.Case)
		}
		return change(tx, s.Case)
	})
}
