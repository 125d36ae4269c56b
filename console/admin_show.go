package console

import (
	"slices"
	"strings"

	"github.com/a-h/templ"

	"countersign/approvals"
	"countersign/approvals/policy"
	"countersign/console/ui"
	"countersign/engine/api"
	"countersign/engine/ledger"
	"countersign/engine/store"
	"countersign/evidence"
	"countersign/evidence/history"
)

func init() {
	get("/admin", forAdmins((*Console).showAdministration))
	post("/admin/halt", forAdmins((*Console).haltGrants))
	post("/admin/resumption", forAdmins(func(c *Console, v *visit) error {
		return c.proposeBuiltIn(v, policy.ActionGrantsResume, approvals.BuiltInArgs{})
	}))
	post("/admin/rotation", forAdmins(func(c *Console, v *visit) error {
		return c.proposeBuiltIn(v, policy.ActionLogRotate, approvals.BuiltInArgs{})
	}))
}

func forAdmins(h handler) handler {
	return func(c *Console, v *visit) error {
		if err := v.require(evidence.RoleAdmin); err != nil {
			return err
		}
		return h(c, v)
	}
}

// adminPage shows content under the administration's heading and tabs. changes
// must have been taken before the content was read.
func (c *Console) adminPage(v *visit, title, changes string, content templ.Component) error {
	tabs := []ui.Link{{Label: "Overview", Href: "/admin"}, {Label: "People", Href: "/admin/people"}, {Label: "API keys", Href: "/admin/keys"}, {Label: "Policy", Href: "/admin/policy"}}
	for i, tab := range tabs {
		tabs[i].Current = v.r.URL.Path == tab.Href || i > 0 && strings.HasPrefix(v.r.URL.Path, tab.Href+"/")
	}
	return c.page(v, ui.Page{Title: title, Changes: changes}, adminFrame(tabs, content))
}

// proposeBuiltIn leads to the page on which the action is read and signed.
func (c *Console) proposeBuiltIn(v *visit, action string, args approvals.BuiltInArgs) error {
	id, err := c.engine.ProposeBuiltIn(v.ctx, v.caller, action, args, v.field("summary"))
	if err != nil {
		return err
	}
	return v.goTo(proposalHref(id))
}

func (c *Console) haltGrants(v *visit) error {
	if v.field("reason") == "" {
		return api.Invalid("", "say why grants are halted")
	}
	if _, err := c.engine.Halt(v.ctx, v.caller, &api.HaltRequest{Reason: v.field("reason")}); err != nil {
		return err
	}
	return v.goTo("/admin")
}

// A pendingChange is a built-in action that waits for a signature.
type pendingChange struct {
	*history.Proposal
	args    approvals.BuiltInArgs
	subject *history.Person // nil unless it is about a person
}

// pendingChanges lists those that need an administrator, newest first.
func (c *Console) pendingChanges(v *visit) (changes []pendingChange, err error) {
	filter := store.ProposalFilter{Status: evidence.Pending, Seats: []string{evidence.RoleAdmin}, Search: "countersign."}
	found, err := c.engine.Inbox(v.ctx, v.caller, filter, api.Page{Limit: 500})
	if err != nil {
		return nil, err
	}
	for _, read := range found.Items {
		if args, err := approvals.ParseBuiltInArgs(read.Proposal.Args); err == nil && read.Case.Name == "" {
			changes = append(changes, pendingChange{read.Proposal, args, read.View.Stream(args.Person).Person})
		}
	}
	return changes, nil
}

func changesWhere(changes []pendingChange, keep func(pendingChange) bool) []pendingChange {
	return slices.DeleteFunc(changes, func(change pendingChange) bool { return !keep(change) })
}

// An adminOverview is the state of the service as a whole.
type adminOverview struct {
	world     *ledger.View
	log       *history.Log
	halt      *history.Entry[evidence.Halt]
	distrust  bool // this process issues no grant, whatever the log says
	pending   []pendingChange
	admins    int // who can sign
	lockedOut bool
}

func (c *Console) showAdministration(v *visit) error {
	changes, err := c.changesOfLog(v)
	if err != nil {
		return err
	}
	people, err := c.engine.People(v.ctx, v.caller)
	if err != nil {
		return err
	}
	w := c.engine.Ledger().View(v.ctx)
	pol, err := approvals.PolicyInForce(w)
	if err != nil {
		return err
	}
	o := &adminOverview{
		world: w, log: w.Stream(evidence.LogStream).Log, halt: w.Stream(evidence.PolicyStream).Policy.Halted,
		admins: signingAdmins(people), lockedOut: !approvals.CanMeet(pol, people),
	}
	o.distrust = o.halt == nil && c.engine.Halted(v.ctx)
	if o.pending, err = c.pendingChanges(v); err != nil {
		return err
	}
	if err := w.Err(); err != nil {
		return err
	}
	return c.adminPage(v, "Administration", changes, overviewOfAdministration(o))
}

func signingAdmins(people []*history.Person) (n int) {
	for _, person := range people {
		if person.CanSign() && person.HasRole(evidence.RoleAdmin) {
			n++
		}
	}
	return n
}

// newestFirst returns a reversed copy.
func newestFirst[T any](items []T) []T {
	reversed := slices.Clone(items)
	slices.Reverse(reversed)
	return reversed
}
