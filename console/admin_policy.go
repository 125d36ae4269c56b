package console

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/a-h/templ"

	"countersign/approvals"
	"countersign/approvals/policy"
	"countersign/engine"
	"countersign/engine/api"
	"countersign/engine/ledger"
	"countersign/evidence"
	"countersign/evidence/history"
)

func init() {
	get("/admin/policy", forAdmins((*Console).showPolicy))
	get("/admin/policy/file", forAdmins((*Console).downloadPolicy))
	get("/admin/policy/edit", forAdmins((*Console).editPolicy))
	post("/admin/policy/preview", forAdmins((*Console).previewPolicy))
	post("/admin/policy", forAdmins((*Console).proposePolicy))
	get("/proposals/{id}/impact", (*Console).showImpact)
	proposalPanels = append(proposalPanels, func(_ *Console, _ *visit, p *history.Proposal) (templ.Component, error) {
		if p.Action != policy.ActionPolicySet || p.Status != evidence.Pending {
			return nil, nil
		}
		return impactPanel(p.ID), nil
	})
}

// A preview comes after each pause in typing, so it compares less.
var (
	previewBounds  = engine.ImpactBounds{Proposals: 500, Time: time.Second / 2, Examples: 5}
	proposalBounds = engine.ImpactBounds{Proposals: 5000, Time: 2 * time.Second, Examples: 10}
)

// A policyVersion is one policy that was put in force. They count from 1.
type policyVersion struct {
	history.Entry[evidence.Policy]
	number   int
	proposal *history.Proposal // nil for the first
}

func (p policyVersion) address(path string) string {
	return fmt.Sprintf("/admin/policy%s?version=%d", path, p.number)
}

// policyVersions returns them all, oldest first, with the one that the address
// asks for, or else the one in force.
func (c *Console) policyVersions(v *visit) (w *ledger.View, all []policyVersion, shown policyVersion, err error) {
	if w, err = c.engine.View(v.ctx); err != nil {
		return nil, nil, shown, err
	}
	state := w.Stream(evidence.PolicyStream).Policy
	if err := w.Err(); err != nil {
		return nil, nil, shown, err
	}
	for i, entry := range state.Versions {
		all = append(all, policyVersion{Entry: entry, number: i + 1})
	}
	number := len(all)
	if v.field("version") != "" {
		number = v.number("version")
	}
	if number < 1 || number > len(all) {
		return nil, nil, shown, api.NotFound("version of the policy", v.field("version"))
	}
	return w, all, all[number-1], nil
}

func (c *Console) showPolicy(v *visit) error {
	changes, changesErr := c.changesOfLog(v)
	w, all, shown, err := c.policyVersions(v)
	pending, pendingErr := c.pendingChanges(v)
	if err := cmp.Or(changesErr, err, pendingErr); err != nil {
		return err
	}
	for i := range all {
		record, err := w.Record(all[i].Index)
		if err != nil {
			return err
		}
		for _, head := range record.Relies {
			if authority := w.Stream(head.Stream).Case; authority != nil && len(authority.Proposals) == 1 {
				all[i].proposal = authority.Proposals[0]
			}
		}
	}
	pending = changesWhere(pending, func(p pendingChange) bool { return p.Action == policy.ActionPolicySet })
	return c.adminPage(v, "Policy", changes, policyPage(all, shown, pending))
}

func (c *Console) downloadPolicy(v *visit) error {
	_, _, shown, err := c.policyVersions(v)
	if err != nil {
		return err
	}
	v.attach(fmt.Sprintf("policy-%d.yaml", shown.number))
	v.send(http.StatusOK, "application/yaml", []byte(shown.Content.Text))
	return nil
}

func (c *Console) editPolicy(v *visit) error {
	_, _, shown, err := c.policyVersions(v)
	if err != nil {
		return err
	}
	return c.adminPage(v, "Change the policy", "", policyEditor(cmp.Or(plainLines(shown.Content.Text), starterPolicy)))
}

// starterPolicy spells out what no policy at all means.
const starterPolicy = "actions:\n  \"*\":\n    rules:\n      - approvals: [{role: approver}]\n"

// plainLines returns a file's text as a browser's editor holds it: with plain
// line ends, and no byte order mark.
func plainLines(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\ufeff"))
}

// draftPolicy returns the editor's text and the policy in force. Neither is
// trimmed, since lines are counted and indentation matters.
func (c *Console) draftPolicy(v *visit) (draft, inForce string, err error) {
	_, all, _, err := c.policyVersions(v)
	if err != nil {
		return "", "", err
	}
	if !v.r.PostForm.Has("policy") {
		return "", "", api.Invalid("", "the form has no policy")
	}
	return plainLines(v.r.PostForm.Get("policy")), plainLines(all[len(all)-1].Content.Text), nil
}

func (c *Console) previewPolicy(v *visit) error {
	draft, inForce, err := c.draftPolicy(v)
	if err != nil {
		return err
	}
	_, err = policy.Parse(draft)
	if mistakes, ok := errors.AsType[policy.Mistakes](err); ok {
		return v.fragment(policyMistakes(mistakes, strings.Split(draft, "\n")))
	}
	if draft == inForce {
		return v.fragment(policyUnchanged())
	}
	impact, err := c.engine.PolicyImpact(v.ctx, v.caller, draft, previewBounds)
	if err != nil {
		return err
	}
	return v.fragment(policyPreview(inForce, draft, impact))
}

func (c *Console) proposePolicy(v *visit) error {
	draft, inForce, err := c.draftPolicy(v)
	if err != nil {
		return err
	}
	if draft == inForce {
		return api.Invalid("", "this is the policy in force; change something first")
	}
	return c.proposeBuiltIn(v, policy.ActionPolicySet, approvals.BuiltInArgs{Policy: &draft})
}

func (c *Console) showImpact(v *visit) error {
	impact, err := c.engine.ProposedImpact(v.ctx, v.caller, v.path("id"), proposalBounds)
	if err != nil {
		return err
	}
	return v.fragment(policyImpact(impact))
}
