package compliance

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"slices"

	"countersign/approvals/agreement"
	"countersign/engine"
	"countersign/engine/api"
	"countersign/engine/gate"
	"countersign/engine/input"
	"countersign/engine/ledger"
	"countersign/engine/store"
	"countersign/evidence"
)

// GetShadowAgreement compares shadow proposals with what people really decided.
func (svc *Service) GetShadowAgreement(
	ctx context.Context, c engine.Caller, r *api.AgreementQuery,
) (*api.Agreement, error) {
	return svc.agreement(ctx, c, r, true)
}

// GetSpotChecks counts what people found in the proposals that were drawn. Only the total and the rows of
// actions count those that still wait.
func (svc *Service) GetSpotChecks(ctx context.Context, c engine.Caller, r *api.AgreementQuery) (*api.Agreement, error) {
	return svc.agreement(ctx, c, r, false)
}

func (svc *Service) agreement(
	ctx context.Context, c engine.Caller, r *api.AgreementQuery, shadow bool,
) (*api.Agreement, error) {
	v, err := engine.QueryEveryTeam(ctx, svc.core, c, api.GetShadowAgreement.Roles)
	if err != nil {
		return nil, err
	}
	if c.Has(v, evidence.RoleAgent) {
		return nil, api.Refuse(http.StatusForbidden, api.CodeForbidden,
			"this measures agents, so it needs a key that is no agent's")
	}
	p, err := readPeriod("", r.Period)
	if err = input.FirstProblem(err, input.CheckOptionalName("action", r.Action)); err != nil {
		return nil, err
	}
	within, err := svc.indexesOf(ctx, p)
	if err != nil {
		return nil, err
	}
	if p.to == 0 { // so that the log's last block is taken whole
		within.To = 0
	}
	f := store.ComparisonFilter{Span: within, Action: r.Action, Shadow: shadow}
	tallies, err := svc.core.Store.TallyComparisons(ctx, f)
	if err != nil {
		return nil, err
	}
	a := &api.Agreement{
		ByRule: rowsOf(tallies, func(t store.Tally) api.AgreementRow {
			return api.AgreementRow{Action: t.Action, Rule: t.Rule}
		}),
		ByAgent: rowsOf(tallies, func(t store.Tally) api.AgreementRow {
			return api.AgreementRow{Agent: t.Agent, Version: t.Version}
		}),
	}
	if !shadow {
		unchecked, err := svc.trial.Unchecked(ctx, within, func(string) bool { return true })
		if err != nil {
			return nil, err
		}
		for _, u := range unchecked {
			if cmp.Or(f.Action, u.Action) == u.Action {
				tallies = append(tallies, store.Tally{Action: u.Action, Result: agreement.Waiting, Count: 1})
			}
		}
	}
	a.ByAction = rowsOf(tallies, func(t store.Tally) api.AgreementRow { return api.AgreementRow{Action: t.Action} })
	a.Total.ErrorAtMost = 1
	for _, t := range tallies {
		addTally(&a.Total, t)
	}
	fetch := func(after store.Cursor, limit int) ([]store.Listed, error) {
		return svc.core.Store.Disagreements(ctx, f, after, limit)
	}
	page, err := engine.Paginate(v, r.Page, fetch, func(id evidence.ID) (api.Disagreement, bool) {
		return svc.disagreement(v, c, id)
	})
	if err != nil {
		return nil, err
	}
	a.Disagreements = *page
	return a, nil
}

// rowsOf adds up the tallies for which heading gives the same row.
func rowsOf(tallies []store.Tally, heading func(store.Tally) api.AgreementRow) []api.AgreementRow {
	rows, at := []api.AgreementRow{}, map[api.AgreementRow]int{}
	for _, t := range tallies {
		key := heading(t)
		if _, known := at[key]; !known {
			at[key], rows = len(rows), append(rows, key)
		}
		addTally(&rows[at[key]], t)
	}
	names := func(r api.AgreementRow) []string { return []string{r.Action, r.Rule, r.Agent, r.Version} }
	slices.SortFunc(rows, func(a, b api.AgreementRow) int { return slices.Compare(names(a), names(b)) })
	return rows
}

func addTally(row *api.AgreementRow, t store.Tally) {
	counts := []*api.AgreementCounts{&row.AgreementCounts}
	switch t.Would {
	case evidence.Approved, "": // a spot check has no forecast: the policy did approve it
		counts = append(counts, &row.Alone)
	case evidence.Denied:
		counts = append(counts, &row.Denied)
	}
	for _, c := range counts {
		switch t.Result {
		case agreement.Waiting:
			c.Waiting += t.Count
		case agreement.Agreed:
			c.Agreed += t.Count
		case agreement.OtherTerms:
			c.OtherTerms += t.Count
		case agreement.Disagreed:
			c.Disagreed += t.Count
		}
	}
	row.ErrorAtMost = wilsonUpper(row.Alone.Differing(), row.Alone.Compared())
}

// wilsonUpper is the upper end of the 95% Wilson interval, rounded up: no errors in ten checks proves little.
func wilsonUpper(errors, checks int) float64 {
	if errors == checks {
		return 1
	}
	const z = 1.959964
	k, n := float64(errors), float64(checks)
	return math.Ceil((k+z*z/2+z*math.Sqrt(k*(n-k)/n+z*z/4))/(n+z*z)*1e4) / 1e4
}

func (svc *Service) disagreement(v *ledger.View, c engine.Caller, id evidence.ID) (api.Disagreement, bool) {
	in, p, err := gate.FindProposal(v, c, id.String())
	if err != nil {
		return api.Disagreement{}, false
	}
	found, _ := agreement.Of(in, p)
	if !found.Result.Differs() {
		return api.Disagreement{}, false
	}
	d := api.Disagreement{
		Proposal: id.String(), URL: svc.gate.ProposalURL(id), Case: in.Name, Action: p.Action, Args: p.Args,
		Answers: engine.IDTexts(p.Answers), Rule: p.Requirement.Rule, Policy: p.Requirement.Status,
		Agent: p.Agent, Version: found.Version, Result: string(found.Result),
	}
	if o := found.Outcome; o != nil {
		d.Policy, d.Outcome = p.Requirement.Would.Status, o.Content
		d.By, d.Note, d.Time = o.Actor.Name, o.Content.Note, o.Time
	} else {
		d.By, d.Note, d.Time = found.SpotCheck.Actor.Name, found.SpotCheck.Content.Note, found.SpotCheck.Time
	}
	return d, true
}
