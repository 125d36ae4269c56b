package engine

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"countersign/approvals"
	"countersign/approvals/policy"
	"countersign/engine/api"
	"countersign/engine/ledger"
	"countersign/evidence"
	"countersign/evidence/history"
)

// ProposeBuiltIn proposes an administrative action, which is executed in the
// transaction of its last decision. For a rotation it makes the new log key.
func (e *Engine) ProposeBuiltIn(ctx context.Context, c Caller, action string, args approvals.BuiltInArgs, summary string) (proposal evidence.ID, err error) {
	if action == policy.ActionLogRotate {
		v, err := e.query(ctx, c, []string{evidence.RoleAdmin})
		if err != nil {
			return proposal, err
		}
		if args.Key, err = e.keys.Generate(v.Stream(evidence.LogStream).Log.Origin()); err != nil {
			return proposal, err
		}
	}
	_, err = e.write(ctx, c, anyone, func(tx *ledger.Tx) (err error) {
		proposal, err = e.addBuiltIn(tx, c, action, args, summary)
		return err
	})
	return proposal, err
}

func (e *Engine) addBuiltIn(tx *ledger.Tx, c Caller, action string, args approvals.BuiltInArgs, summary string) (evidence.ID, error) {
	_, err := personOf(tx, c)
	if args.Policy != nil && len(*args.Policy) <= policy.MaxSize {
		_, mistakes := approvals.ParsePolicy(*args.Policy)
		err = cmp.Or(err, policyProblem(mistakes))
	} else if args.Policy != nil {
		err = cmp.Or[error](err, tooLarge("the policy", policy.MaxSize, "bytes"))
	}
	if err := cmp.Or(err, checkOptionalName("the role", args.Role), checkNote("the summary", summary)); err != nil {
		return evidence.ID{}, err
	}
	p := &evidence.Proposal{ID: evidence.NewStreamID().NewID(), Action: action, Args: jsonOf(args), Summary: summary}
	if err := e.addProposal(tx, c, p, args.Person); err != nil {
		return p.ID, err
	}
	_, err = e.effectsOf(tx, &history.Proposal{Proposal: p})
	return p.ID, err
}

func policyProblem(mistakes error) error {
	if mistakes == nil {
		return nil
	}
	return invalid("the policy", "has mistakes:\n%v", mistakes)
}

// effectsOf returns what executing a built-in action now would write, or says
// why it cannot be executed.
func (e *Engine) effectsOf(tx *ledger.Tx, p *history.Proposal) (effects []approvals.Effect, err error) {
	asked, err := approvals.Effects(p)
	if err != nil {
		return nil, err
	}
	for _, effect := range asked {
		more := []approvals.Effect{effect}
		switch content := effect.Content.(type) {
		case *evidence.Policy:
			err = e.checkQuorums(tx, content.Text)
		case *evidence.LogKey:
			err = e.endorse(tx, content)
		case *evidence.Erasure:
			more, err = e.erasureOf(tx, p, content.Case)
		case *evidence.Resumption:
			err = unless(tx.Stream(effect.Stream).Policy.Halted != nil, "grants are not halted")
		default:
			err = checkPersonEffect(tx.Stream(effect.Stream).Person, content)
		}
		if err != nil {
			return nil, err
		}
		effects = append(effects, more...)
	}
	return effects, nil
}

// unless returns a conflict if a condition does not hold.
func unless(holds bool, detail string) error {
	if holds {
		return nil
	}
	return api.Refuse(http.StatusConflict, approvals.CodeStale, "%s", detail)
}

func checkPersonEffect(person *history.Person, content evidence.Content) error {
	if person == nil {
		return unless(false, "there is no such person; they must sign in once first")
	}
	switch content := content.(type) {
	case *evidence.Activation:
		key := person.Passkey(content.Passkey)
		return unless(key != nil && key.Activated == 0 && !key.Revoked, "the passkey was removed, or is already active")
	case *evidence.Role:
		return unless(!slices.Contains(person.Granted, content.Role), "the person already has this role")
	}
	return unless(person.Suspended != nil, "the person is not suspended")
}

func (e *Engine) checkQuorums(tx *ledger.Tx, text string) error {
	pol, err := approvals.ParsePolicy(text)
	if err != nil {
		return policyProblem(err)
	}
	people, err := e.people(tx)
	return cmp.Or(err, unless(approvals.CanMeet(pol, people), "the present administrators could not meet a quorum that this policy sets for a built-in action, so it would lock them out"))
}

// endorse has the log's key hand over to the next, whose private half must be here.
func (e *Engine) endorse(tx *ledger.Tx, next *evidence.LogKey) (err error) {
	log := tx.Stream(evidence.LogStream).Log
	if _, err := e.keys.Signer(next.Key); err != nil || evidence.KeyOrigin(next.Key) != log.Origin() {
		return unless(false, "this process does not hold the new key; give every replica the key file first")
	}
	next.Endorsement, err = ledger.Endorse(e.keys, log.Key(), next.Key)
	return err
}

// executeBuiltIn appends an approved built-in action's grant, effects and result.
func (e *Engine) executeBuiltIn(tx *ledger.Tx, id evidence.ID) error {
	matter, service := tx.Stream(id.Stream()).Case, Service("administration").Actor
	p := matter.Proposal(id)
	grant, grantErr := approvals.Grant(tx, matter, p, evidence.Terms{Action: p.Action, Args: p.Args}, tx.Now)
	effects, err := e.effectsOf(tx, p)
	if err := cmp.Or(grantErr, err); err != nil {
		return err
	}
	// The last decision is this transaction's own. What came before it must verify.
	if err := e.verifyApproval(tx.Context(), tx.View.Stream(matter.Stream).Case.Proposal(id)); err != nil {
		return err
	}
	tx.Append(matter.Stream, service, grant, approvals.Dependencies(matter, p.Proposal)...)
	for _, effect := range effects {
		tx.Append(effect.Stream, service, effect.Content, matter.Stream)
	}
	tx.Append(matter.Stream, service, &evidence.Result{ID: matter.Stream.NewID(), Grant: grant.ID, Status: evidence.Succeeded, Observed: true})
	return nil
}

// afterBuiltIn does what a decision's effects leave to be done outside their transaction.
func (e *Engine) afterBuiltIn(ctx context.Context, done *commit) error {
	if record, _ := lastOf[evidence.Policy](done); record != nil {
		e.noteSharedChange()
	}
	if record, _ := lastOf[evidence.Erasure](done); record != nil {
		waiting, cancel := context.WithTimeout(ctx, scrubWait)
		defer cancel()
		e.finishErasure(waiting, record.Index)
	}
	return nil
}
