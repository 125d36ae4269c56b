package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"countersign/approvals"
	"countersign/approvals/passkey"
	"countersign/engine/api"
	"countersign/engine/ledger"
	"countersign/engine/store"
	"countersign/evidence"
	"countersign/evidence/history"
)

// Statement completes what a person means to sign with the log's origin and the
// person, and says now if the rules would refuse it, before the passkey is asked.
// The caller gives the pin and the head that the page showed, and a fresh nonce.
func (e *Engine) Statement(ctx context.Context, c Caller, proposal string, s evidence.Statement) (*evidence.Statement, error) {
	if _, err := e.ledger.Refresh(ctx); err != nil {
		return nil, err
	}
	err := e.rehearse(ctx, c, anyone, func(tx *ledger.Tx) error {
		s.Origin, s.Person = tx.Stream(evidence.LogStream).Log.Origin(), c.Stream
		person, err := personOf(tx, c)
		if err != nil {
			return err
		}
		// A built-in action is rehearsed to its grant, for which the decision must count.
		d := &evidence.Decision{Statement: s}
		for _, key := range person.Passkeys {
			if key.Active() {
				d.Passkey = key.ID
			}
		}
		_, err = e.decide(tx, c, proposal, d)
		return err
	})
	return &s, err
}

// Decide records a signed statement, and returns the proposal that it decided:
// after an edit, the new one. webOrigin is the console's, on which it was signed.
func (e *Engine) Decide(ctx context.Context, c Caller, proposal string, s *evidence.Statement, a passkey.Assertion, webOrigin string) (decided evidence.ID, err error) {
	done, err := e.write(ctx, c, anyone, func(tx *ledger.Tx) (err error) {
		d := &evidence.Decision{
			Statement: *s, WebOrigin: webOrigin,
			Passkey: a.CredentialID, AuthenticatorData: a.AuthenticatorData, ClientData: a.ClientDataJSON, Signature: a.Signature,
		}
		if err := approvals.CheckSignature(tx, d); err != nil {
			return err
		}
		decided, err = e.decide(tx, c, proposal, d)
		return err
	})
	if err != nil {
		return decided, err
	}
	return decided, e.afterBuiltIn(ctx, done)
}

// decide applies every rule but the signature's.
func (e *Engine) decide(tx *ledger.Tx, c Caller, id string, d *evidence.Decision) (evidence.ID, error) {
	s := &d.Statement
	matter, p, err := findProposal(tx, c, id)
	if err != nil {
		return d.Proposal, err
	}
	if err := cmp.Or(checkStatement(c, matter, s), approvals.CheckLive(tx, matter, p, tx.Now), e.checkShown(tx, s.Head)); err != nil {
		return d.Proposal, err
	}
	tx.Before(p.ExpiresAt())
	if s.Edit != nil {
		if matter, p, err = e.addEdit(tx, c, p, s.Edit); err != nil {
			return d.Proposal, err
		}
	}
	d.Proposal = p.ID
	if d.Status, err = approvals.Decide(tx, matter, p, s, tx.Now); err != nil {
		return p.ID, err
	}
	tx.Append(matter.Stream, c.Actor, d, approvals.Dependencies(matter, p.Proposal)...)
	if matter.Name == "" && d.Status == evidence.Approved {
		return p.ID, e.executeBuiltIn(tx, p.ID)
	}
	return p.ID, nil
}

func checkStatement(c Caller, matter *history.Case, s *evidence.Statement) error {
	if c.Kind != evidence.ByPerson || s.Person != c.Stream {
		return &approvals.Violation{Code: approvals.CodeNotEligible, Detail: "only the person who is signed in can sign their statement"}
	}
	if len(s.Reasons) > api.MaxNames {
		return tooLarge("reasons", api.MaxNames, "items")
	}
	err := checkNote("the comment", s.Comment)
	for _, reason := range s.Reasons {
		err = cmp.Or(err, checkNote("a reason", reason))
	}
	ruled := map[evidence.ClaimRef]bool{}
	for _, ruling := range s.Rulings {
		if _, claim := matter.Claim(ruling.Claim); claim == nil || ruled[ruling.Claim] || !approvals.IsVerdict(ruling.Verdict) {
			return invalid("a ruling", "must give one verdict on a claim of this case")
		}
		ruled[ruling.Claim], err = true, cmp.Or(err, checkNote("a ruling's note", ruling.Note))
	}
	return err
}

// checkShown checks that a head really was one of its stream's.
func (e *Engine) checkShown(tx *ledger.Tx, head evidence.Head) error {
	if tx.View.Stream(head.Stream).Head == head {
		return nil
	}
	row, err := e.store.RowAt(tx.Context(), head.Stream, head.Position)
	if errors.Is(err, store.ErrNoRecord) || err == nil && evidence.OfHeader.Sum(row.Header) != head.Digest {
		return &approvals.Violation{Code: approvals.CodeBadSignature, Detail: "the page showed another history of the case; reload it"}
	}
	return err
}

// addEdit appends a person's counter-offer, which takes the place of a proposal.
func (e *Engine) addEdit(tx *ledger.Tx, c Caller, old *history.Proposal, terms *evidence.Terms) (*history.Case, *history.Proposal, error) {
	if err := checkName("the action", terms.Action); err != nil {
		return nil, nil, err
	}
	stream := old.ID.Stream()
	settle(tx, stream)
	edit := &evidence.Proposal{
		ID: stream.NewID(), Action: terms.Action, Args: terms.Args, Answers: slices.Clone(old.Answers),
		Supersedes: old.ID, Agent: old.Agent, OnBehalfOf: old.OnBehalfOf,
	}
	if !edit.Args.IsObject() {
		return nil, nil, invalid("the arguments", "must be a JSON object")
	}
	if err := e.addProposal(tx, c, edit); err != nil {
		return nil, nil, err
	}
	matter := tx.Stream(stream).Case
	tx.Before(matter.Proposal(edit.ID).ExpiresAt())
	return matter, matter.Proposal(edit.ID), nil
}

// Ask puts a question about a live proposal to its agent.
func (e *Engine) Ask(ctx context.Context, c Caller, proposal, text string) (question evidence.ID, err error) {
	_, err = e.write(ctx, c, anyone, func(tx *ledger.Tx) error {
		person, personErr := personOf(tx, c)
		matter, p, err := findProposal(tx, c, proposal)
		if err := cmp.Or(personErr, err, checkNote("the question", text)); err != nil {
			return err
		}
		if text == "" || p.Agent == "" {
			return invalid("a question", "needs some text, and an agent to answer it")
		}
		question = matter.Stream.NewID()
		tx.Append(matter.Stream, c.Actor, &evidence.Question{ID: question, Proposal: p.ID, Text: text})
		return cmp.Or(approvals.CheckLive(tx, matter, p, tx.Now), approvals.MayDecide(p, person))
	})
	return question, err
}
