package console

import (
	"net/http"

	"countersign/console/ui"
)

func init() {
	public(http.MethodGet, "/invite", (*Console).showInvitation)
	public(http.MethodPost, "/invite/options", (*Console).beginInvitation)
	public(http.MethodPost, "/invite", (*Console).finishInvitation)
}

func (c *Console) showInvitation(v *visit) error {
	return c.page(v, ui.Page{Title: "Invitation", Narrow: true}, invitationPage())
}

func (c *Console) beginInvitation(v *visit) error {
	ceremony, err := c.auth.BeginInvitation(v.ctx, v.field("token"), v.field("name"))
	if err != nil {
		return err
	}
	return v.ask(ceremony, "/invite")
}

func (c *Console) finishInvitation(v *visit) error {
	if err := c.auth.FinishInvitation(v.w, v.r, v.field("token"), v.field("name"), v.response()); err != nil {
		return err
	}
	return v.goTo("/")
}
