package engine

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"countersign/engine/api"
	"countersign/engine/ledger"
	"countersign/evidence"
	"countersign/evidence/history"
)

// AddAnswer records an answer with a receipt and assessments for each claim.
func (e *Engine) AddAnswer(ctx context.Context, c Caller, r *api.AnswerRequest) (*api.Answer, error) {
	done, err := e.write(ctx, c, api.AddAnswer.Roles, func(tx *ledger.Tx) error {
		_, err := e.addAnswer(tx, c, r, nil)
		return err
	})
	if err != nil {
		return nil, err
	}
	record, event := lastOf[evidence.Event](done)
	matter, err := done.caseOf(record)
	if err != nil {
		return nil, err
	}
	reply, err := e.answerReply(done.view, matter, answerAsOf(matter.Answer(event.Answer.ID), done.Last().Index), r.Unit)
	if err != nil {
		return nil, err
	}
	reply.Written = done.written
	return reply, nil
}

// CheckAnswer says what AddAnswer would say of the claims, and stores nothing.
func (e *Engine) CheckAnswer(ctx context.Context, c Caller, r *api.AnswerRequest) (reply *api.Answer, err error) {
	err = e.rehearse(ctx, c, api.CheckAnswer.Roles, func(tx *ledger.Tx) error {
		id, err := e.addAnswer(tx, c, r, nil)
		if err != nil {
			return err
		}
		matter := tx.Stream(id.Stream()).Case
		reply, err = e.answerReply(tx, matter, withoutModels(matter.Answer(id)), r.Unit)
		return err
	})
	if err != nil {
		return nil, err
	}
	reply.ID, reply.Run, reply.Outcome = "", r.Run, nil
	for i := range reply.Claims {
		reply.Claims[i].ID, reply.Claims[i].Receipt = "", evidence.Digest{}
	}
	return reply, nil
}

// addAnswer appends an answer's records. proposal is the one that gives the
// answer inline, if any.
func (e *Engine) addAnswer(tx *ledger.Tx, c Caller, r *api.AnswerRequest, proposal *api.ProposalRequest) (id evidence.ID, err error) {
	if err := checkAnswer(r); err != nil {
		return id, err
	}
	run, err := e.runOfAnswer(tx, c, r, proposal)
	if err != nil {
		return id, err
	}
	stream := run.ID.Stream()
	matter := tx.Stream(stream).Case
	answer := &evidence.Answer{ID: stream.NewID(), Final: r.Final == nil || *r.Final, Question: idOf(r.Question)}
	if asked := matter.ProposalOfQuestion(answer.Question); r.Question != "" && (asked == nil || asked.Agent != c.Name || run.IsRerun()) {
		return id, api.NotFound("question", r.Question).At("/question")
	}
	if err := checkRoom(run, 1); err != nil && !answer.Final {
		return id, err
	}
	texts := e.TextsOf(tx, run)
	receipts, err := e.bind(tx, texts, run, r)
	if err != nil {
		return id, err
	}
	if answer.Claims, err = claimsOf(matter, run, answer.ID, r.Claims); err != nil {
		return id, err
	}
	assessments, err := e.assess(matter, texts, answer, receipts)
	if err != nil {
		return id, err
	}

	requireNoNewEvents(tx, run)
	event := tx.Append(stream, c.Actor, &evidence.Event{Run: run.ID, Type: evidence.AnswerEvent, Text: r.Text, Tokens: r.Tokens, Answer: answer})
	if len(receipts) > 0 {
		var cited []evidence.StreamID
		execution, manifest := evidence.Extend(run.Execution, event.ContentDigest), run.ManifestDigest()
		for i := range receipts {
			receipts[i].Execution, receipts[i].Manifest = execution, manifest
			receipts[i].Joint = receipts[i].JointDigest()
			for _, state := range receipts[i].States {
				cited = append(cited, state.Stream)
			}
		}
		tx.Append(stream, Service("receipts").Actor, &evidence.Receipts{Answer: answer.ID, Receipts: receipts}, cited...)
		tx.Append(stream, Service("support").Actor, assessments)
	}
	if answer.Final && run.IsRerun() {
		err = concludeRerun(tx, run.ID)
	}
	return answer.ID, err
}

func checkAnswer(r *api.AnswerRequest) error {
	switch {
	case r.Text == "":
		return invalid("/text", "is missing")
	case !r.Unit.Valid():
		return invalid("/unit", "must be codepoint, byte or utf16")
	case len(r.Claims) > api.MaxClaims:
		return tooLarge("/claims", api.MaxClaims, "claims")
	}
	for i := range r.Claims {
		if err := checkClaim(&r.Claims[i]); err != nil {
			return within(item("/claims", i), err)
		}
	}
	return checkTokens(r.Tokens)
}

func checkClaim(claim *api.ClaimRequest) error {
	switch {
	case claim.Text == "":
		return invalid("/text", "is missing; give the claim's words as they stand in the answer")
	case len(claim.Citations) > api.MaxCitations:
		return tooLarge("/citations", api.MaxCitations, "citations")
	case claim.Formula != "" && present(claim.Value) == "":
		return invalid("/value", "is missing; a claim with a formula gives the value that it calculated")
	}
	for i, citation := range claim.Citations {
		switch at := item("/citations", i); {
		case (citation.Source == "") == (citation.Event == nil):
			return invalid(at, "needs either source, or the event of a tool result")
		case citation.Whole != (citation.Quote == ""):
			return invalid(at+"/quote", `must give the source's own words; if the model named no passage, send "whole": true in its place`)
		}
	}
	return cmp.Or(checkOptionalName("/name", claim.Name), checkJSON("/value", claim.Value), checkNote("/formula", claim.Formula))
}

// runOfAnswer returns the run that an answer names. An answer inside a proposal,
// or to a question, may name none: it gets a run that reports its reads.
func (e *Engine) runOfAnswer(tx *ledger.Tx, c Caller, r *api.AnswerRequest, proposal *api.ProposalRequest) (*history.Run, error) {
	start := &api.RunRequest{}
	switch {
	case r.Run != "":
		run, err := ownRun(tx, c, r.Run)
		if err == nil && proposal != nil && run.ID.Stream() != e.CaseStream(proposal.Case) {
			err = api.NotFound("run", r.Run)
		}
		return run, within("/run", err)
	case proposal != nil:
		start.Case, start.Request = proposal.Case, jsonOf(map[string]string{"proposal": proposal.Action})
	case r.Question != "":
		matter := tx.Stream(idOf(r.Question).Stream()).Case
		if matter == nil || matter.ProposalOfQuestion(idOf(r.Question)) == nil {
			return nil, api.NotFound("question", r.Question).At("/question")
		}
		start.Case, start.Request = matter.Name, jsonOf(map[string]string{"question": r.Question})
	default:
		return nil, api.Refuse(http.StatusUnprocessableEntity, api.CodeInvalid, "run is missing; start one with POST /v1/runs").At("/run")
	}
	run, err := e.startRun(tx, c, start)
	if err != nil {
		return nil, err
	}
	var reads []api.Event
	for _, claim := range r.Claims {
		for _, citation := range claim.Citations {
			// Any other source is refused with its citation.
			source := tx.Stream(e.SourceStream(citation.Source)).Source
			read := api.Event{Type: evidence.ReadEvent, Source: citation.Source}
			if source.VisibleFrom(run.ID.Stream()) && source.Access.Allows(c.Name) && !slices.Contains(reads, read) {
				reads = append(reads, read)
			}
		}
	}
	err = e.addEvents(tx, c, run, reads)
	return tx.Stream(run.ID.Stream()).Case.Run(run.ID), err
}
