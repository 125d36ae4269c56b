package console

import (
	"slices"
	"strings"

	"github.com/a-h/templ"

	"countersign/console/ui"
	"countersign/evidence"
)

// A section is a link in the main navigation. With no roles it is for everyone.
type section struct {
	label, href string
	roles       []string
}

var sections = []section{
	{"Inbox", "/", nil},
	{"Cases", "/cases", []string{evidence.RoleAuditor}},
	{"Oversight", "/oversight", []string{evidence.RoleAuditor}},
	{"Verifier", "/verifier", []string{evidence.RoleAuditor}},
	{"Administration", "/admin", []string{evidence.RoleAdmin}},
}

func (c *Console) framed(v *visit, p ui.Page, content templ.Component) templ.Component {
	if c.Banner != nil {
		p.Banners = append(p.Banners, c.Banner)
	}
	if p.Person = v.person; p.Person == nil {
		return ui.Layout(p, content)
	}
	path := v.r.URL.Path
	for _, s := range sections {
		if s.roles == nil || slices.ContainsFunc(s.roles, v.person.HasRole) {
			current := path == s.href || strings.HasPrefix(path, s.href+"/") || s.href == "/" && strings.HasPrefix(path, "/proposals/")
			p.Links = append(p.Links, ui.Link{Label: s.label, Href: s.href, Current: current})
		}
	}
	if state := c.engine.Ledger().View(v.ctx).Stream(evidence.PolicyStream).Policy; state != nil && state.Halted != nil {
		p.Banners = append(p.Banners, haltBanner(state.Halted))
	}
	return ui.Layout(p, content)
}
