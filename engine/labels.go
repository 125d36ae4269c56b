package engine

import (
	"cmp"
	"context"
	"net/http"

	"countersign/engine/api"
	"countersign/engine/ledger"
	"countersign/evidence"
)

// AddLabels labels a finished run. A run and its reruns share one stream of
// labels, on which no case relies.
func (e *Engine) AddLabels(ctx context.Context, c Caller, r *api.LabelsRequest) (*api.Written, error) {
	return e.writeOnly(ctx, c, api.AddLabels.Roles, func(tx *ledger.Tx) error {
		_, run, err := findRun(tx, c, r.Run)
		switch {
		case err != nil:
			return err
		case !run.Closed:
			return errRunOpen()
		case present(r.Labels) == "":
			return invalid("/labels", "is missing")
		}
		if err := checkObject("/labels", r.Labels); err != nil {
			return err
		}
		tx.Append(e.labelStream(cmp.Or(run.RerunOf, run.ID)), c.Actor, &evidence.Labels{Run: run.ID, Labels: r.Labels})
		return nil
	})
}

// GetLabels returns a run's labels, to no key that is also an agent.
func (e *Engine) GetLabels(ctx context.Context, c Caller, r *api.ByID) (*api.List[api.Labels], error) {
	v, err := e.query(ctx, c, api.GetLabels.Roles)
	if err != nil {
		return nil, err
	}
	if c.Kind == evidence.ByKey && c.has(v, evidence.RoleAgent) {
		return nil, api.Refuse(http.StatusForbidden, api.CodeForbidden, "labels never reach an agent; use a key whose only role is evaluator")
	}
	_, run, err := findRun(v, c, r.ID)
	if err != nil {
		return nil, missing(v, "run", r.ID)
	}
	reply := &api.List[api.Labels]{Items: []api.Labels{}}
	for _, entry := range v.Stream(e.labelStream(cmp.Or(run.RerunOf, run.ID))).Labels {
		if entry.Content.Run == run.ID {
			reply.Items = append(reply.Items, api.Labels{Labels: entry.Content.Labels, Evaluator: entry.Actor.Name, Time: entry.Time})
		}
	}
	return reply, v.Err()
}
