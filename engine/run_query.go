package engine

import (
	"context"

	"countersign/engine/api"
	"countersign/engine/ledger"
	"countersign/engine/store"
	"countersign/evidence"
	"countersign/evidence/history"
)

// maxEventBytes bounds the events in one reply.
const maxEventBytes = 32 << 20

// ReadRun returns a run that the caller may see, with its case and their view.
func (e *Engine) ReadRun(ctx context.Context, c Caller, id string) (*ledger.View, *history.Case, *history.Run, error) {
	v, err := e.query(ctx, c, anyone)
	if err != nil {
		return nil, nil, nil, err
	}
	matter, run, err := findRun(v, c, id)
	if err != nil {
		return nil, nil, nil, missing(v, "run", id)
	}
	return v, matter, run, nil
}

// GetRun returns a run with its events.
func (e *Engine) GetRun(ctx context.Context, c Caller, r *api.RunQuery) (*api.Run, error) {
	if r.From < 0 || r.Limit < 0 {
		return nil, invalid("from and limit", "cannot be negative")
	}
	_, matter, run, err := e.ReadRun(ctx, c, r.ID)
	if err != nil {
		return nil, err
	}
	reply, size := runReply(matter, run), 0
	reply.Events = []api.Step{}
	steps := run.Steps()[min(r.From, run.Events):]
	indexes := make([]int64, len(steps))
	for i, step := range steps {
		indexes[i] = step.Index
	}
	rows := e.store.RowsAt(ctx, indexes)
	for i, step := range steps {
		if size > maxEventBytes || r.Limit > 0 && len(reply.Events) == r.Limit {
			reply.Next = step.Number
			break
		}
		row, err := rows.Row(i)
		if err != nil {
			return nil, err
		}
		record, err := row.Parse()
		if err != nil {
			return nil, err
		}
		event, ok := record.Content.(*evidence.Event)
		if !ok {
			return nil, errErased()
		}
		reply.Events, size = append(reply.Events, stepReply(step, event, record.Time)), size+len(record.RawBody)
	}
	return &reply, nil
}

// ListRuns lists runs, newest first.
func (e *Engine) ListRuns(ctx context.Context, c Caller, r *api.RunFilter) (*api.List[api.Run], error) {
	v, err := e.query(ctx, c, api.ListRuns.Roles)
	if err != nil {
		return nil, err
	}
	agent := c.Name
	if c.seesEveryRun(v) {
		agent = ""
	}
	fetch := func(after store.Cursor, limit int) ([]store.Listed, error) {
		return e.store.Runs(ctx, agent, e.caseFilter(r.Case), after, limit)
	}
	return list(v, r.Page, fetch, func(id evidence.ID) (api.Run, bool) {
		matter, run, err := findRun(v, c, id.String())
		if err != nil {
			return api.Run{}, false
		}
		return runReply(matter, run), true
	})
}

func runReply(matter *history.Case, run *history.Run) api.Run {
	return api.Run{
		ID: run.ID.String(), Case: matter.Name, Agent: run.Agent(), Created: run.Time, Request: run.Request, Manifest: run.Manifest,
		Budget: run.Budget, Used: run.Used, OverBudget: run.OverBudget(), Closed: run.Closed,
		RerunOf: idText(run.RerunOf), Outcome: outcomeReply(run.Outcome),
	}
}

func stepReply(step *history.Step, e *evidence.Event, at evidence.Time) api.Step {
	reply := api.Step{Number: step.Number, Observed: e.Observed, OverBudget: step.OverBudget, Time: at, Event: api.Event{
		Type: e.Type, Role: e.Role, Text: e.Text, Call: e.Call, Tool: e.Tool, Args: e.Args,
		Rationale: e.Rationale, Output: e.Output, Error: e.Error, Tokens: e.Tokens,
	}}
	if e.Source != nil {
		reply.Source, reply.Version = e.Source.Name, e.Source.Version
	}
	if e.Answer != nil {
		reply.Answer = e.Answer.ID.String()
	}
	return reply
}
