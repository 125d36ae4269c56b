package engine

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"countersign/approvals"
	"countersign/approvals/policy"
	"countersign/engine/api"
	"countersign/engine/ledger"
	"countersign/evidence"
	"countersign/evidence/exactjson"
	"countersign/evidence/history"
)

// Propose records a proposal with what the policy requires for it.
func (e *Engine) Propose(ctx context.Context, c Caller, r *api.ProposalRequest) (*api.Proposal, error) {
	done, err := e.write(ctx, c, api.Propose.Roles, func(tx *ledger.Tx) error {
		if err := checkProposal(r); err != nil {
			return err
		}
		matter, err := e.enterCase(tx, c, "/case", r.Case)
		if err != nil {
			return err
		}
		settle(tx, matter.Stream)
		p := &evidence.Proposal{
			ID: matter.Stream.NewID(), Action: r.Action, Args: objectOrEmpty(r.Args), Summary: r.Summary,
			Supersedes: idOf(r.Supersedes), Agent: c.Name, OnBehalfOf: r.OnBehalfOf,
		}
		if old := matter.Proposal(p.Supersedes); r.Supersedes != "" && (old == nil || old.Agent != c.Name && old.Status.Live()) {
			return invalid("/supersedes", "names no proposal of this case that this key can supersede")
		}
		if p.Answers, err = e.answersOf(tx, c, matter, r); err != nil {
			return err
		}
		return e.addProposal(tx, c, p)
	})
	if err != nil {
		return nil, err
	}
	record, p := lastOf[evidence.Proposal](done)
	now, err := done.caseOf(record)
	if err != nil {
		return nil, err
	}
	// The reply is the proposal as it was made, whatever has happened since.
	then := *now
	then.Answers = nil
	for _, id := range p.Answers {
		then.Answers = append(then.Answers, answerAsOf(now.Answer(id), record.Index))
	}
	reply := e.proposalReply(done.view, c, &then, history.NewProposal(record, p))
	reply.Written = done.written
	return reply, done.view.Err()
}

func checkProposal(r *api.ProposalRequest) error {
	if len(r.Answers) > api.MaxAnswers {
		return tooLarge("/answers", api.MaxAnswers, "answers")
	}
	return cmp.Or(checkName("/action", r.Action), checkNote("/summary", r.Summary), checkOptionalName("/on_behalf_of", r.OnBehalfOf))
}

// answersOf returns the ids of a proposal's answers, and records those given inline.
func (e *Engine) answersOf(tx *ledger.Tx, c Caller, matter *history.Case, r *api.ProposalRequest) (ids []evidence.ID, err error) {
	for i, ref := range r.Answers {
		id := idOf(ref.ID)
		if ref.Inline != nil {
			if id, err = e.addAnswer(tx, c, ref.Inline, r); err != nil {
				return nil, within(item("/answers", i), err)
			}
		} else if matter.Answer(id) == nil {
			return nil, invalid(item("/answers", i), "is not the id of an answer in this case")
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// addProposal works out a new proposal's findings and requirement, and appends
// it if the rules admit it. also names streams that its arguments refer to.
func (e *Engine) addProposal(tx *ledger.Tx, c Caller, p *evidence.Proposal, also ...evidence.StreamID) error {
	pol, err := approvals.PolicyInForce(tx)
	if err := cmp.Or(err, checkArgs(pol, p)); err != nil {
		return err
	}
	// The policy would judge one of them, and the downstream system might act on the other.
	if pointer, found := exactjson.Twin(string(p.Args)); found {
		return api.Refuse(http.StatusUnprocessableEntity, api.CodeInvalidArgs, "args%.500s: its name differs only in case from another member's; send one of them", pointer).At("/args")
	}
	stream := p.ID.Stream()
	matter := cmp.Or(tx.Stream(stream).Case, &history.Case{Stream: stream})
	if p.Findings, err = e.findings(tx, pol, matter, p); err != nil {
		return err
	}
	approvals.Complete(tx, pol, matter, p)
	if err := approvals.CheckProposal(tx, pol, matter, c.Actor, p); err != nil {
		return err
	}
	tx.Append(stream, c.Actor, p, slices.Concat(approvals.Dependencies(matter, p), also)...)
	return nil
}

// checkArgs refuses arguments that break the action's declaration. The policy
// would deny them, but a slip that the agent can mend needs no record.
func checkArgs(pol *policy.Policy, p *evidence.Proposal) error {
	if err := checkObject("/args", p.Args); err != nil || pol == nil {
		return err
	}
	if action, listed := pol.Action(p.Action); listed {
		if fault, ok := errors.AsType[*policy.ArgsError](action.CheckArgs(string(p.Args))); ok {
			return api.Refuse(http.StatusUnprocessableEntity, api.CodeInvalidArgs, "args%s: %s", fault.Pointer, fault.Detail).At("/args" + fault.Pointer)
		}
	}
	return nil
}

// findProposal returns a proposal that the caller may see, with its case.
func findProposal(w history.World, c Caller, id string) (*history.Case, *history.Proposal, error) {
	if matter := w.Stream(idOf(id).Stream()).Case; matter != nil {
		if p := matter.Proposal(idOf(id)); p != nil && c.seesProposal(w, p) {
			return matter, p, nil
		}
	}
	return nil, nil, api.NotFound("proposal", id)
}

// Withdraw ends a proposal that is not yet granted, for its agent or for the
// person who made it.
func (e *Engine) Withdraw(ctx context.Context, c Caller, r *api.WithdrawRequest) (*api.Written, error) {
	return e.writeOnly(ctx, c, anyone, func(tx *ledger.Tx) error {
		matter, p, err := findProposal(tx, c, r.Proposal)
		if err := cmp.Or(err, checkNote("/reason", r.Reason)); err != nil {
			return err
		}
		if p.Actor.Stream != c.Stream && (c.Kind != evidence.ByKey || p.Agent != c.Name) {
			return api.Refuse(http.StatusForbidden, api.CodeForbidden, "only whoever made a proposal withdraws it")
		}
		tx.Before(p.ExpiresAt())
		return end(tx, c, matter, p, &evidence.End{Proposal: p.ID, Status: evidence.Withdrawn, Reason: r.Reason})
	})
}
