package runs

import (
	"context"
	"net/http"

	"countersign/engine"
	"countersign/engine/api"
	"countersign/engine/cases"
	"countersign/engine/input"
	"countersign/engine/ledger"
	"countersign/evidence"
	"countersign/evidence/history"
)

// StartRun starts a run, with any events so far.
func (svc *Service) StartRun(ctx context.Context, c engine.Caller, r *api.RunRequest) (*api.Run, error) {
	done, err := svc.core.Write(ctx, c, api.StartRun.Roles, func(tx *ledger.Tx) error {
		run, err := svc.startRun(tx, c, r)
		if err != nil || len(r.Events) == 0 {
			return err
		}
		return svc.AppendEvents(tx, c, run, r.Events)
	})
	if err != nil {
		return nil, err
	}
	record, run := engine.LastOf[evidence.Run](done)
	theCase, err := done.CaseOf(record)
	if err != nil {
		return nil, err
	}
	reply := runReply(theCase, &history.Run{Run: run, Logged: history.Logged{Time: record.Time, Actor: record.Actor}})
	reply.Written = done.Written
	return &reply, nil
}

func (svc *Service) startRun(tx *ledger.Tx, c engine.Caller, r *api.RunRequest) (*history.Run, error) {
	theCase, err := svc.cases.EnterCase(tx, c, "/case", r.Case)
	if err != nil {
		return nil, err
	}
	run := &evidence.Run{
		ID: theCase.Stream.NewID(), Request: input.Present(r.Request), Manifest: input.Present(r.Manifest), Budget: r.Budget,
	}
	if r.RerunOf != "" {
		if err := svc.repeat(tx, c, theCase, run, r.RerunOf); err != nil {
			return nil, engine.Within("/rerun_of", err)
		}
	}
	if run.Traceparent, err = traceOf(c, r.Traceparent); err != nil {
		return nil, err
	}
	run.Manifest = input.ObjectOrEmpty(run.Manifest)
	if err := checkRun(run); err != nil {
		return nil, err
	}
	tx.Append(theCase.Stream, c.Actor, run)
	return tx.Stream(theCase.Stream).Case.Run(run.ID), tx.Err()
}

// traceOf returns the trace context that a run or an event names, or else that of its request.
func traceOf(c engine.Caller, named evidence.Traceparent) (evidence.Traceparent, error) {
	if named == "" {
		return c.Traceparent, nil
	}
	if _, _, valid := named.IDs(); !valid {
		return "", input.Invalid("/traceparent", "must be as in 00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01")
	}
	return named, nil
}

func checkRun(run *evidence.Run) error {
	if err := input.FirstProblem(input.CheckJSON("/request", run.Request),
		input.CheckObject("/manifest", run.Manifest)); err != nil {
		return err
	}
	manifest, err := run.ParseManifest()
	switch {
	case run.Request == "":
		return input.Invalid("/request", "is missing; say what the agent was asked, as text or any JSON")
	case err != nil:
		return input.Invalid("/manifest", "has a member of the wrong type: %v", err)
	case len(manifest.Withheld) > api.MaxNames:
		return input.TooLarge("/manifest/withheld", api.MaxNames, "items")
	case run.Budget.Calls < 0 || run.Budget.Tokens < 0:
		return input.Invalid("/budget", "cannot be negative")
	}
	if field, found := manifest.Withholds().In(run.Request); found {
		return withheldProblem(http.StatusUnprocessableEntity, field).At("/request")
	}
	return nil
}

func withheldProblem(status int, field string) *api.Problem {
	return api.Refuse(status, evidence.FaultWithheld,
		"it holds the field %.200q, which is a label or is withheld by the run's manifest; leave that out", field)
}

// findRun returns a run that the caller may see, with its case.
func findRun(w history.World, c engine.Caller, id string) (*history.Case, *history.Run, error) {
	parsed := input.ID(id)
	if theCase := w.Stream(parsed.Stream()).Case; theCase != nil {
		if run := theCase.Run(parsed); run != nil && c.SeesRun(w, run) {
			return theCase, run, nil
		}
	}
	return nil, nil, api.NotFound("run", id)
}

// OwnRun returns a run to which the caller can add.
func OwnRun(tx *ledger.Tx, c engine.Caller, id string) (*history.Run, error) {
	theCase, run, err := findRun(tx, c, id)
	switch {
	case err != nil:
		return nil, err
	case run.Agent() != c.Name:
		return nil, api.NotFound("run", id)
	case run.Closed:
		return nil, api.Refuse(http.StatusConflict, api.CodeRunClosed,
			`the run has its final answer; start another run, or send "final": false with answers that are not the last`)
	}
	requireRun(tx, run, func(now *history.Run) bool { return !now.Closed })
	return run, cases.CheckOpenTo(tx, theCase, c)
}

// requireRun has the writer confirm something about a run, unless the command
// itself starts it.
func requireRun(tx *ledger.Tx, run *history.Run, holds func(*history.Run) bool) {
	if theCase := tx.View.Stream(run.ID.Stream()).Case; theCase == nil || theCase.Run(run.ID) == nil {
		return
	}
	tx.Require(run.ID.Stream(), func(s *history.Stream) bool { return s.Case != nil && holds(s.Case.Run(run.ID)) })
}

// requireNoNewEvents makes a command run again if another adds to the run first.
func requireNoNewEvents(tx *ledger.Tx, run *history.Run) {
	if theCase := tx.View.Stream(run.ID.Stream()).Case; theCase != nil {
		if was := theCase.Run(run.ID); was != nil {
			requireRun(tx, run, func(now *history.Run) bool { return now.Events == was.Events })
		}
	}
}

// withheldFrom reads a manifest that was checked when its run started.
func withheldFrom(run *history.Run) evidence.Withheld {
	manifest, _ := run.ParseManifest()
	return manifest.Withholds()
}
