package engine

import (
	"cmp"
	"context"
	"net/http"

	"countersign/engine/api"
	"countersign/engine/ledger"
	"countersign/evidence"
	"countersign/evidence/history"
)

// StartRun starts a run, with any events so far.
func (e *Engine) StartRun(ctx context.Context, c Caller, r *api.RunRequest) (*api.Run, error) {
	done, err := e.write(ctx, c, api.StartRun.Roles, func(tx *ledger.Tx) error {
		run, err := e.startRun(tx, c, r)
		if err != nil || len(r.Events) == 0 {
			return err
		}
		return e.addEvents(tx, c, run, r.Events)
	})
	if err != nil {
		return nil, err
	}
	record, run := lastOf[evidence.Run](done)
	matter, err := done.caseOf(record)
	if err != nil {
		return nil, err
	}
	reply := runReply(matter, &history.Run{Run: run, Logged: history.Logged{Time: record.Time, Actor: record.Actor}})
	reply.Written = done.written
	return &reply, nil
}

func (e *Engine) startRun(tx *ledger.Tx, c Caller, r *api.RunRequest) (*history.Run, error) {
	matter, err := e.enterCase(tx, c, "/case", r.Case)
	if err != nil {
		return nil, err
	}
	run := &evidence.Run{ID: matter.Stream.NewID(), Request: present(r.Request), Manifest: present(r.Manifest), Budget: r.Budget}
	if r.RerunOf != "" {
		if err := e.repeat(tx, c, matter, run, r.RerunOf); err != nil {
			return nil, within("/rerun_of", err)
		}
	}
	run.Manifest = objectOrEmpty(run.Manifest)
	if err := checkRun(run); err != nil {
		return nil, err
	}
	tx.Append(matter.Stream, c.Actor, run)
	return tx.Stream(matter.Stream).Case.Run(run.ID), tx.Err()
}

func checkRun(run *evidence.Run) error {
	if err := cmp.Or(checkJSON("/request", run.Request), checkObject("/manifest", run.Manifest)); err != nil {
		return err
	}
	manifest, err := run.ParseManifest()
	switch {
	case run.Request == "":
		return invalid("/request", "is missing; say what the agent was asked, as text or any JSON")
	case err != nil:
		return invalid("/manifest", "has a member of the wrong type: %v", err)
	case len(manifest.Withheld) > api.MaxNames:
		return tooLarge("/manifest/withheld", api.MaxNames, "items")
	case run.Budget.Calls < 0 || run.Budget.Tokens < 0:
		return invalid("/budget", "cannot be negative")
	}
	if field, found := manifest.Withholds().In(run.Request); found {
		return withheldProblem(http.StatusUnprocessableEntity, field).At("/request")
	}
	return nil
}

func withheldProblem(status int, field string) *api.Problem {
	return api.Refuse(status, evidence.FaultWithheld, "it holds the field %.200q, which is a label or is withheld by the run's manifest; leave that out", field)
}

// findRun returns a run that the caller may see, with its case.
func findRun(w history.World, c Caller, id string) (*history.Case, *history.Run, error) {
	if matter := w.Stream(idOf(id).Stream()).Case; matter != nil {
		if run := matter.Run(idOf(id)); run != nil && c.seesRun(w, run) {
			return matter, run, nil
		}
	}
	return nil, nil, api.NotFound("run", id)
}

// ownRun returns a run to which the caller can add.
func ownRun(tx *ledger.Tx, c Caller, id string) (*history.Run, error) {
	matter, run, err := findRun(tx, c, id)
	switch {
	case err != nil:
		return nil, err
	case run.Agent() != c.Name:
		return nil, api.NotFound("run", id)
	case run.Closed:
		return nil, api.Refuse(http.StatusConflict, api.CodeRunClosed, `the run has its final answer; start another run, or send "final": false with answers that are not the last`)
	}
	requireRun(tx, run, func(now *history.Run) bool { return !now.Closed })
	return run, checkOpenTo(matter, c)
}

// requireRun has the writer confirm something about a run, unless the command
// itself starts it.
func requireRun(tx *ledger.Tx, run *history.Run, holds func(*history.Run) bool) {
	if matter := tx.View.Stream(run.ID.Stream()).Case; matter == nil || matter.Run(run.ID) == nil {
		return
	}
	tx.Require(run.ID.Stream(), func(s *history.Stream) bool { return s.Case != nil && holds(s.Case.Run(run.ID)) })
}

// requireNoNewEvents makes a command run again if another adds to the run first.
func requireNoNewEvents(tx *ledger.Tx, run *history.Run) {
	if matter := tx.View.Stream(run.ID.Stream()).Case; matter != nil {
		if was := matter.Run(run.ID); was != nil {
			requireRun(tx, run, func(now *history.Run) bool { return now.Events == was.Events })
		}
	}
}

// withheldFrom reads a manifest that was checked when its run started.
func withheldFrom(run *history.Run) evidence.Withheld {
	manifest, _ := run.ParseManifest()
	return manifest.Withholds()
}
