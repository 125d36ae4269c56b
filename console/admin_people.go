package console

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"countersign/approvals"
	"countersign/approvals/policy"
	"countersign/engine/api"
	"countersign/evidence"
	"countersign/evidence/history"
)

func init() {
	get("/admin/people", forAdmins((*Console).listPeople))
	get("/admin/people/{id}", forAdmins((*Console).showPerson))
	post("/admin/people/{id}/roles", forAdmins(proposeForPerson(policy.ActionRoleGrant)))
	post("/admin/people/{id}/reinstatement", forAdmins(proposeForPerson(policy.ActionPersonReinstate)))
	post("/admin/people/{id}/role-revocation", forAdmins((*Console).revokeRole))
	post("/admin/people/{id}/passkeys/{fingerprint}/revocation", forAdmins((*Console).revokePasskeyOfPerson))
	post("/admin/people/{id}/suspension", forAdmins(func(c *Console, v *visit) error { return c.revokeFromPerson(v, evidence.Revocation{}) }))
}

const peoplePage = 50

// A peopleList is one page of the people whom a search finds.
type peopleList struct {
	search      string
	people      []*history.Person
	from, total int
	activations []pendingChange
}

func (l *peopleList) href(from int) string {
	return "/admin/people?" + url.Values{"q": {l.search}, "from": {fmt.Sprint(max(from, 0))}}.Encode()
}

func (c *Console) listPeople(v *visit) error {
	changes, err := c.changesOfLog(v)
	people, peopleErr := c.engine.People(v.ctx, v.caller)
	pending, pendingErr := c.pendingChanges(v)
	if err := cmp.Or(err, peopleErr, pendingErr); err != nil {
		return err
	}
	l := &peopleList{search: v.field("q"), activations: changesWhere(pending, func(p pendingChange) bool { return p.subject != nil })}
	people = slices.DeleteFunc(people, func(p *history.Person) bool {
		words := strings.Join(slices.Concat([]string{p.Name, p.Email, p.Subject}, p.Roles, p.Granted), "\n")
		return !strings.Contains(strings.ToLower(words), strings.ToLower(l.search))
	})
	slices.SortStableFunc(people, func(a, b *history.Person) int { return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	if l.total = len(people); v.number("from") < l.total {
		l.from = v.number("from")
	}
	l.people = people[l.from:min(l.from+peoplePage, l.total)]
	return c.adminPage(v, "People", changes, peopleListPage(l))
}

// A personView is one person, as an administrator sees them.
type personView struct {
	*history.Person
	activatedBy []*history.Person
	pending     []pendingChange
	offered     []string // roles that mean something here, and that they lack
	lastAdmin   bool     // no other administrator can sign
}

func personHref(p *history.Person) string { return "/admin/people/" + p.Stream.String() }

func (c *Console) personAt(v *visit) (*history.Person, error) {
	w, err := c.engine.View(v.ctx)
	if err != nil {
		return nil, err
	}
	id, _ := evidence.ParseStreamID(v.path("id")) // the zero id is nobody's
	if person := w.Stream(id).Person; person != nil {
		return person, nil
	}
	return nil, cmp.Or[error](w.Err(), api.NotFound("person", v.path("id")))
}

func (c *Console) showPerson(v *visit) error {
	changes, changesErr := c.changesOfLog(v)
	person, err := c.personAt(v)
	people, peopleErr := c.engine.People(v.ctx, v.caller)
	pending, pendingErr := c.pendingChanges(v)
	pol, policyErr := approvals.PolicyInForce(c.engine.Ledger().View(v.ctx))
	if err := cmp.Or(changesErr, err, peopleErr, pendingErr, policyErr); err != nil {
		return err
	}
	p := &personView{
		Person: person, pending: changesWhere(pending, func(p pendingChange) bool { return p.args.Person == person.Stream }),
		lastAdmin: signingAdmins(people) == 1 && signingAdmins([]*history.Person{person}) == 1,
	}
	p.activatedBy = slices.DeleteFunc(people, func(other *history.Person) bool { return !slices.Contains(person.ActivatedBy, other.Stream) })
	p.offered = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(append(pol.Roles(), evidence.RoleAuditor)))), person.HasRole)
	return c.adminPage(v, person.Name, changes, personPage(p))
}

func proposeForPerson(action string) handler {
	return func(c *Console, v *visit) error {
		person, err := c.personAt(v)
		if err != nil {
			return err
		}
		args := approvals.BuiltInArgs{Person: person.Stream}
		if action == policy.ActionRoleGrant {
			if args.Role = v.field("role"); args.Role == "" {
				return errNoRole()
			}
		}
		return c.proposeBuiltIn(v, action, args)
	}
}

func errNoRole() error { return api.Invalid("", "name a role") }

// A revocation that names nothing is a suspension, so these two never pass one on.

func (c *Console) revokeRole(v *visit) error {
	if v.field("role") == "" {
		return errNoRole()
	}
	return c.revokeFromPerson(v, evidence.Revocation{Role: v.field("role")})
}

func (c *Console) revokePasskeyOfPerson(v *visit) error {
	var fingerprint evidence.Digest
	if fingerprint.UnmarshalText([]byte(v.path("fingerprint"))) != nil || fingerprint == (evidence.Digest{}) {
		return api.NotFound("passkey", v.path("fingerprint"))
	}
	return c.revokeFromPerson(v, evidence.Revocation{Passkey: fingerprint})
}

func (c *Console) revokeFromPerson(v *visit, r evidence.Revocation) error {
	person, err := c.personAt(v)
	if err != nil {
		return err
	}
	r.Reason = v.field("reason")
	if err := c.engine.Revoke(v.ctx, v.caller, person.Stream, r); err != nil {
		return err
	}
	if person.Stream == v.person.Stream && r.Role == evidence.RoleAdmin {
		return v.goTo("/")
	}
	return v.goTo(personHref(person))
}
