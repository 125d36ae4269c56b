package console

import (
	"github.com/a-h/templ"

	"countersign/approvals"
	"countersign/approvals/policy"
	"countersign/engine"
	"countersign/engine/api"
	"countersign/evidence"
	"countersign/evidence/history"
)

func init() {
	post("/cases/{case}/hold", (*Console).changeHold)
	post("/erasures", (*Console).proposeErasure)
	casePanels = append(casePanels, (*Console).retentionPanel)
	proposalPanels = append(proposalPanels, (*Console).erasurePanel)
}

func (c *Console) changeHold(v *visit) error {
	change := c.engine.PlaceHold
	if v.r.Form.Has("lift") {
		change = c.engine.LiftHold
	}
	_, stream, err := c.engine.ReadCase(v.ctx, v.caller, v.path("case"))
	if err == nil {
		_, err = change(v.ctx, v.caller, &api.HoldRequest{Case: v.path("case"), Reason: v.field("reason")})
	}
	if err != nil {
		return err
	}
	return v.goTo("/cases/" + stream.ID.String())
}

func (c *Console) proposeErasure(v *visit) error {
	r := engine.ErasureRequest{Case: v.field("case"), Subject: v.field("subject"), Grounds: v.field("grounds"), Early: v.r.Form.Has("early")}
	// An empty field must never come to mean every case that is due.
	if (r.Case == "" && r.Subject == "") != v.r.Form.Has("due") {
		return api.Invalid("", "name the case or the subject to erase")
	}
	id, err := c.engine.ProposeErasure(v.ctx, v.caller, r)
	if err != nil {
		return err
	}
	return v.goTo(proposalHref(id))
}

func (c *Console) retentionPanel(v *visit, stream *history.Stream) (templ.Component, error) {
	switch {
	case !v.person.HasRole(evidence.RoleAuditor):
		return nil, nil
	case stream.Erasure != nil:
		return certificateCard(stream), nil
	}
	retention, err := engine.RetentionOf(c.engine.Ledger().View(v.ctx))
	return retentionCard(stream.Case, retention, c.engine.Now()), err
}

// An erasureView is what the signer of an erasure should weigh.
type erasureView struct{ protected, held, exports int }

func (c *Console) erasurePanel(v *visit, p *history.Proposal) (templ.Component, error) {
	if p.Action != policy.ActionCaseErase || !p.Status.Live() {
		return nil, nil
	}
	args, err := approvals.ParseBuiltInArgs(p.Args)
	if err != nil {
		return nil, err
	}
	w := c.engine.Ledger().View(v.ctx)
	retention, err := engine.RetentionOf(w)
	if err != nil {
		return nil, err
	}
	var shown erasureView
	for _, id := range args.Cases {
		if matter := w.Stream(id).Case; matter != nil {
			if shown.exports += len(matter.Exports); retention.Protects(matter, w.Now) {
				shown.protected++
			}
			if matter.Hold != nil {
				shown.held++
			}
		}
	}
	return erasureWarnings(shown), w.Err()
}
