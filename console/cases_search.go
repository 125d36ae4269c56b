package console

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"countersign/approvals"
	"countersign/approvals/policy"
	"countersign/console/ui"
	"countersign/engine"
	"countersign/engine/api"
	"countersign/engine/search"
	"countersign/evidence"
)

func init() { get("/cases", (*Console).showCases) }

// The lists of /cases. They are parameters, since any path below it is a case's name.
const (
	listSamples   = "samples"
	listRetention = "retention"
)

// countedCases is as far as a page counts, so that its cost does not grow with the log.
const countedCases = 1000

var caseFlagLabels = map[string]string{
	search.Flagged: "Flagged claim", search.Overruled: "Flag overruled", search.Edited: "Edited by a person", search.ByPolicy: "By policy alone",
	search.Deviation: "Deviation", search.Held: "Legal hold", search.DueToErase: "Retention over", search.Erased: "Erased",
}

type casesView struct {
	selection api.Selection
	query     url.Values // the selection, for the page's links and forms
	auditor   bool
	actions   []*policy.Action
	cases     []api.CaseSummary
	count     int
	pages     pageLinks
}

// pageLinks are empty where there is no such page.
type pageLinks struct{ first, next string }

func pageLinksOf(v *visit, next *string) (links pageLinks) {
	query := v.r.URL.Query()
	if query.Del("cursor"); v.field("cursor") != "" {
		links.first = "/cases?" + query.Encode()
	}
	if next != nil {
		query.Set("cursor", *next)
		links.next = "/cases?" + query.Encode()
	}
	return links
}

// selectionOf reads the fields that the API's register takes, under the same names.
func selectionOf(v *visit) (selection api.Selection, query url.Values, err error) {
	query = url.Values{}
	for _, p := range api.ExportRegister.Params {
		if text := strings.TrimSpace(strings.Join(v.r.Form[p.Name], ",")); text != "" {
			query.Set(p.Name, text)
			err = cmp.Or(err, p.Set(&selection, text))
		}
	}
	return selection, query, err
}

func (c *Console) showCases(v *visit) error {
	switch {
	case v.field("sample") != "":
		return c.showSample(v)
	case v.field("list") == listSamples:
		return c.listSamples(v)
	case v.field("list") == listRetention:
		return c.showRetention(v)
	}
	selection, query, err := selectionOf(v)
	if err != nil {
		return err
	}
	shown := &casesView{selection: selection, query: query, auditor: v.person.HasRole(evidence.RoleAuditor)}
	if shown.actions, err = c.caseActions(v); err != nil {
		return err
	}
	// A slip in one field must not cost the others.
	mistake := ""
	if err := c.findCases(v, shown); refusal(err) != nil {
		mistake = ui.Sentence(refusal(err).Detail)
	} else if err != nil {
		return err
	}
	return c.page(v, ui.Page{Title: "Cases"}, casesPage(shown, mistake))
}

func (c *Console) findCases(v *visit, shown *casesView) error {
	found, err := c.engine.ListSelection(v.ctx, v.caller, &shown.selection, api.Page{Cursor: v.field("cursor"), Limit: entriesPerPage})
	if err != nil {
		return err
	}
	shown.cases, shown.pages = found.Items, pageLinksOf(v, found.Next)
	if shown.count = len(found.Items); shown.pages != (pageLinks{}) && shown.selection.Sample == "" {
		shown.count, err = c.engine.CountCases(v.ctx, v.caller, &shown.selection.CaseFilter, countedCases+1)
	}
	return err
}

// caseActions returns the actions of the policy that are proposed in cases.
func (c *Console) caseActions(v *visit) ([]*policy.Action, error) {
	pol, err := approvals.PolicyInForce(c.engine.Ledger().View(v.ctx))
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(pol.Actions(), func(a *policy.Action) bool { return a.Name == policy.AnyAction || policy.IsBuiltIn(a.Name) }), nil
}

func (c *Console) showRetention(v *visit) error {
	if err := v.require(evidence.RoleAuditor); err != nil {
		return err
	}
	shown := &casesView{auditor: true, query: url.Values{"flags": {search.DueToErase}}}
	shown.selection.Flags = shown.query["flags"]
	retention, err := engine.RetentionOf(c.engine.Ledger().View(v.ctx))
	if err := cmp.Or(err, c.findCases(v, shown)); err != nil {
		return err
	}
	return c.page(v, ui.Page{Title: "Retention"}, retentionPage(shown, retention))
}

func casesTabs(list string) (links []ui.Link) {
	for _, tab := range [][2]string{{"", "Search"}, {listSamples, "Samples"}, {listRetention, "Retention"}} {
		links = append(links, ui.Link{Label: tab[1], Href: strings.TrimSuffix("/cases?list="+tab[0], "?list="), Current: tab[0] == list})
	}
	return links
}

func (c *casesView) counted() string {
	if c.count > countedCases && c.selection.Sample == "" {
		return "More than " + grouped(countedCases) + " cases"
	}
	return ui.Count(c.count, "case")
}

func (c *casesView) href(path string) string { return path + "?" + c.query.Encode() }

// narrowed reports whether a field is set that the form hides at first.
func (c *casesView) narrowed() bool {
	return slices.ContainsFunc([]string{"name", "subject", "attributes", "approver", "agent", "flags"}, c.query.Has)
}

// grouped writes a count with commas between its thousands.
func grouped(n int) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// shownProposal is the latest that fits the filter's action and outcome.
func (c *casesView) shownProposal(summary api.CaseSummary) *api.ProposalSummary {
	for _, p := range slices.Backward(summary.Proposals) {
		if cmp.Or(c.selection.Action, p.Action) == p.Action && cmp.Or(c.selection.Outcome, p.Status) == p.Status {
			return &p
		}
	}
	return nil
}
