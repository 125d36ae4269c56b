package console

import (
	"cmp"
	"strings"
	"time"

	"countersign/console/ui"
	"countersign/engine/api"
	"countersign/engine/search"
)

func init() { post("/samples", (*Console).drawSample) }

func (c *Console) drawSample(v *visit) error {
	selection, _, err := selectionOf(v)
	if err != nil {
		return err
	}
	sample, err := c.engine.DrawSample(v.ctx, v.caller, &api.SampleRequest{CaseFilter: selection.CaseFilter, Seed: v.field("seed"), Size: v.number("size")})
	if err != nil {
		return err
	}
	return v.goTo(sampleHref(sample.ID))
}

func sampleHref(id string) string { return "/cases?sample=" + id }

func (c *Console) showSample(v *visit) error {
	selection, query, err := selectionOf(v)
	if err != nil {
		return err
	}
	sample, err := c.engine.GetSample(v.ctx, v.caller, &api.ByID{ID: selection.Sample})
	shown := &casesView{selection: selection, query: query, auditor: true}
	if err := cmp.Or(err, c.findCases(v, shown)); err != nil {
		return err
	}
	shown.count = sample.Size
	return c.page(v, ui.Page{Title: "Sample"}, samplePage(sample, shown))
}

func (c *Console) listSamples(v *visit) error {
	found, err := c.engine.ListSamples(v.ctx, v.caller, &api.Page{Cursor: v.field("cursor"), Limit: entriesPerPage})
	if err != nil {
		return err
	}
	return c.page(v, ui.Page{Title: "Samples"}, samplesPage(found.Items, pageLinksOf(v, found.Next)))
}

var conditionLabels = map[string]string{
	"q": "Word", "name": "Case", "subject": "Subject", "attributes": "Attribute", "agent": "Agent", "action": "Action",
	"outcome": "Outcome", "approver": "Decided by", "flags": "With", "from": "Opened from", "to": "Opened before",
}

func conditionText(c api.Condition) string {
	if at, err := time.Parse(time.RFC3339, c.Text); err == nil && c.Digest == "" {
		return strings.TrimSuffix(at.Format("2 Jan 2006, 15:04"), ", 00:00") + " (UTC)"
	}
	if c.Field == string(search.Flag) {
		return caseFlagLabels[c.Text]
	}
	return cmp.Or(c.Text, "(no longer in any case)")
}

func filterText(conditions []api.Condition) string {
	var parts []string
	for _, c := range conditions {
		parts = append(parts, conditionLabels[c.Field]+" "+conditionText(c))
	}
	return cmp.Or(strings.Join(parts, " · "), "Every case")
}
