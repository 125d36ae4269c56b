package console

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"countersign/approvals"
	"countersign/approvals/policy"
	"countersign/console/ui"
	"countersign/engine"
	"countersign/engine/api"
	"countersign/engine/store"
	"countersign/evidence"
	"countersign/evidence/history"
)

func init() {
	get("/", (*Console).showInbox)
	get("/next", (*Console).showNext)
}

const entriesPerPage = 50

// The inbox's lists. The one that needs the person has no name.
const (
	listPending = "pending"
	listUnknown = "unknown"
	listAll     = "all"
)

var emptyLists = map[string]string{
	"": "Nothing needs you", listPending: "Nothing is pending", listUnknown: "Every grant has its result", listAll: "There are no proposals yet",
}

var statuses = engine.Statuses

type inboxView struct {
	person      *history.Person
	list        string
	filter      store.ProposalFilter // as the person set it
	actions     []*policy.Action
	entries     []entry
	unknown     bool // some proposal needs reconciling
	paged       bool
	first, next string
}

// An entry is a proposal in a list.
type entry struct {
	*history.Proposal
	in                 *history.Case
	headline, progress string
	claims, flagged    int
	due                evidence.Time
	overdue            bool
}

func (c *Console) showInbox(v *visit) error {
	changes, err := c.changesOfLog(v)
	if err != nil {
		return err
	}
	i := &inboxView{person: v.person, list: v.field("list"), paged: v.field("cursor") != "", filter: store.ProposalFilter{
		Search: v.field("q"), Action: v.field("action"), Status: evidence.Status(v.field("status")), Flagged: v.r.Form.Has("flagged"),
	}}
	if emptyLists[i.list] == "" || len(i.filter.Search) > 1000 || strings.ContainsRune(i.filter.Action+string(i.filter.Status), 0) {
		return api.Invalid("", "the inbox has no such list or filter")
	}
	found, err := c.inbox(v, i.list, i.filter, api.Page{Cursor: v.field("cursor"), Limit: entriesPerPage})
	if err != nil {
		return err
	}
	for _, read := range found.Items {
		i.entries = append(i.entries, entryOf(read.View, read.Case, read.Proposal, read.View.Now))
	}
	query := v.r.URL.Query()
	query.Del("cursor")
	if i.first = "/?" + query.Encode(); found.Next != nil {
		query.Set("cursor", *found.Next)
		i.next = "/?" + query.Encode()
	}
	unknown, err := c.inbox(v, listUnknown, store.ProposalFilter{}, api.Page{Limit: 1})
	pol, policyErr := approvals.PolicyInForce(c.engine.Ledger().View(v.ctx))
	if err := cmp.Or(err, policyErr); err != nil {
		return err
	}
	i.unknown = len(unknown.Items) > 0
	i.actions = slices.DeleteFunc(pol.Actions(), func(a *policy.Action) bool {
		return a.Name == policy.AnyAction || policy.IsBuiltIn(a.Name) && !v.person.HasRole(evidence.RoleAdmin)
	})
	return c.page(v, ui.Page{Title: "Inbox", Changes: changes}, inboxPage(i))
}

// inbox narrows a filter to one of the lists.
func (c *Console) inbox(v *visit, list string, f store.ProposalFilter, page api.Page) (*api.List[engine.Reading], error) {
	switch list {
	case listAll:
		return c.engine.Inbox(v.ctx, v.caller, f, page)
	case listUnknown:
		f.Status = evidence.Unknown
		return c.engine.Inbox(v.ctx, v.caller, f, page)
	case listPending:
		f.Status, f.ByDue = evidence.Pending, true
		return c.engine.Inbox(v.ctx, v.caller, f, page)
	}
	f.Status, f.ByDue, f.Seats = evidence.Pending, true, engine.SeatsOf(v.person)
	for {
		found, err := c.engine.Inbox(v.ctx, v.caller, f, page)
		if err != nil {
			return nil, err
		}
		found.Items = slices.DeleteFunc(found.Items, func(r engine.Reading) bool {
			return approvals.MayApprove(r.View, r.Case, r.Proposal, v.person) != nil
		})
		// An empty page must mean that nothing needs the person.
		if len(found.Items) > 0 || found.Next == nil {
			return found, nil
		}
		page.Cursor = *found.Next
	}
}

// showNext goes to the proposal that follows one in the list of those that need the person.
func (c *Console) showNext(v *visit) error {
	found, err := c.inbox(v, "", store.ProposalFilter{}, api.Page{Limit: entriesPerPage})
	if err != nil {
		return err
	}
	at := slices.IndexFunc(found.Items, func(r engine.Reading) bool { return r.Proposal.ID.String() == v.field("after") })
	if at+1 == len(found.Items) {
		return v.goTo("/")
	}
	return v.goTo(proposalHref(found.Items[at+1].Proposal.ID))
}

func entryOf(w history.World, in *history.Case, p *history.Proposal, now evidence.Time) entry {
	e := entry{Proposal: p, in: in, headline: headline(w, p), due: min(p.ExpiresAt(), cmp.Or(in.Due, p.ExpiresAt()))}
	var signers []string
	for _, d := range p.Decisions {
		signers = append(signers, d.Actor.Name)
	}
	if e.progress = strings.Join(signers, ", "); p.Requirement.Status != evidence.Pending {
		e.progress = "By the policy"
	}
	if p.Status != evidence.Pending {
		return e
	}
	for range approvals.Claims(in, p.Answers) {
		e.claims++
	}
	e.flagged, e.overdue = len(approvals.FlaggedClaims(approvals.FlagsToRule(w, in, p))), e.due < now
	seats := approvals.Tally(w, in, p).Seats
	open := slices.DeleteFunc(slices.Clone(seats), func(s approvals.Seat) bool { return s.Holder != nil })
	if e.progress = "Needs " + needs(p.Requirement); len(open) < len(seats) {
		e.progress = fmt.Sprintf("%d of %d signed", len(seats)-len(open), len(seats))
	}
	return e
}

func listHref(list string) string {
	if list == "" {
		return "/"
	}
	return "/?list=" + list
}

func (i *inboxView) tabs() (links []ui.Link) {
	for _, tab := range [][2]string{{"", "Needs me"}, {listPending, "Pending"}, {listUnknown, "To reconcile"}, {listAll, "All"}} {
		links = append(links, ui.Link{Label: tab[1], Href: listHref(tab[0]), Current: tab[0] == i.list})
	}
	return links
}

func (i *inboxView) filtered() bool {
	return i.filter.Search != "" || i.filter.Action != "" || i.filter.Status != "" || i.filter.Flagged
}
