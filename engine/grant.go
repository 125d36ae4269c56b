package engine

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"

	"countersign/approvals"
	"countersign/engine/api"
	"countersign/engine/ledger"
	"countersign/evidence"
	"countersign/evidence/history"
)

// TakeGrant issues a proposal's one grant, to its agent or to an executor.
func (e *Engine) TakeGrant(ctx context.Context, c Caller, r *api.GrantRequest) (*api.Grant, error) {
	terms := evidence.Terms{Action: r.Action, Args: objectOrEmpty(r.Args)}
	var verified evidence.Digest
	done, err := e.write(ctx, c, api.TakeGrant.Roles, func(tx *ledger.Tx) error {
		matter, p, err := findProposal(tx, c, r.Proposal)
		if err := cmp.Or(err, checkName("/action", r.Action), checkObject("/args", terms.Args)); err != nil {
			return err
		}
		if err := e.mayTake(c, matter, p); err != nil {
			return err
		}
		grant, err := approvals.Grant(tx, matter, p, terms, tx.Now)
		if err != nil {
			return err
		}
		if verified != p.Pin.Digest {
			if err := e.verifyApproval(ctx, p); err != nil {
				return err
			}
			verified = p.Pin.Digest
		}
		tx.Before(p.ExpiresAt())
		tx.Append(matter.Stream, c.Actor, grant, approvals.Dependencies(matter, p.Proposal)...)
		return nil
	})
	if err != nil {
		_, _ = e.ReadProposal(ctx, c, r.Proposal) // records a lapse that caused the refusal
		return nil, err
	}
	record, grant := lastOf[evidence.Grant](done)
	matter, err := done.caseOf(record)
	if err != nil {
		return nil, err
	}
	reply := grantReply(matter.Proposal(grant.Proposal))
	reply.Written = done.written
	return reply, nil
}

func (e *Engine) mayTake(c Caller, matter *history.Case, p *history.Proposal) error {
	if reason := e.distrusted.Load(); reason != nil {
		return api.Refuse(http.StatusConflict, approvals.CodeHalted, "all grants are halted: %s", *reason)
	}
	switch {
	case c.Kind == evidence.ByService:
		return nil
	case p.Agent != c.Name:
		return api.NotFound("proposal", p.ID.String())
	case e.options.Executed[p.Action]:
		return api.Refuse(http.StatusConflict, api.CodeExecutor, "the service executes %s itself; wait for the proposal's result", p.Action)
	}
	return checkOpenTo(matter, c)
}

// verifyApproval runs the offline verifier on the stored records behind a
// proposal, so that a grant rests on signatures and not on what the store says.
func (e *Engine) verifyApproval(ctx context.Context, p *history.Proposal) error {
	report, err := e.VerifyCase(ctx, p.ID.Stream())
	if err != nil {
		return err
	}
	err = report.Err()
	if err == nil {
		// A later end or grant is for the writer to notice.
		matter := cmp.Or(report.World.Stream(p.ID.Stream()).Case, &history.Case{})
		if same := matter.Proposal(p.ID); same == nil || same.Pin != p.Pin || same.Revision < p.Revision {
			err = fmt.Errorf("the stored records of proposal %s are not the ones that were approved", p.ID)
		}
	}
	if err != nil {
		slog.Error("a grant was refused: its records do not verify; run countersign audit", "stream", p.ID.Stream())
		return api.Refuse(http.StatusConflict, api.CodeNotVerified, "the records behind the proposal do not verify, so it gets no grant; tell the operator: %v", err)
	}
	return nil
}

// Halt stops all grants, until an administrator resumes them with a passkey.
func (e *Engine) Halt(ctx context.Context, c Caller, r *api.HaltRequest) (*api.Written, error) {
	return e.writeOnly(ctx, c, api.Halt.Roles, func(tx *ledger.Tx) error {
		if r.Reason == "" {
			return invalid("/reason", "is missing")
		}
		if halted := tx.Stream(evidence.PolicyStream).Policy.Halted; halted != nil {
			tx.Unchanged(halted.Index)
		} else {
			tx.Append(evidence.PolicyStream, c.Actor, &evidence.Halt{Reason: r.Reason})
		}
		return checkNote("/reason", r.Reason)
	})
}

// Distrust stops this process from issuing grants, even if the log can no longer
// be written. An empty reason lifts that.
func (e *Engine) Distrust(reason string) {
	if reason == "" {
		e.distrusted.Store(nil)
	} else {
		e.distrusted.Store(&reason)
	}
}
