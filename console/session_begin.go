package console

import (
	"net/http"

	"countersign/auth"
	"countersign/console/ui"
)

func init() {
	public(http.MethodGet, "/sign-in", (*Console).showSignIn)
	public(http.MethodGet, "/auth/begin", (*Console).beginSignIn)
	public(http.MethodGet, auth.CallbackPath, (*Console).finishSignIn)
	public(http.MethodPost, "/auth/passkey/options", (*Console).beginPasskeySignIn)
	public(http.MethodPost, "/auth/passkey", (*Console).finishPasskeySignIn)
}

func (c *Console) showSignIn(v *visit) error {
	returnTo := auth.LocalPath(v.field("return"))
	if v.person != nil {
		return v.goTo(returnTo)
	}
	return c.page(v, ui.Page{Title: "Sign in", Narrow: true}, signInPage(c.auth.HasProvider(), returnTo, v.r.Form.Has("out")))
}

func (c *Console) beginSignIn(v *visit) error {
	address, err := c.auth.BeginSignIn(v.w, v.r, v.field("return"))
	if err != nil {
		return err
	}
	return v.goTo(address)
}

func (c *Console) finishSignIn(v *visit) error {
	returnTo, err := c.auth.FinishSignIn(v.w, v.r)
	if err != nil {
		return err
	}
	return v.goTo(returnTo)
}

func (c *Console) beginPasskeySignIn(v *visit) error {
	ceremony, err := c.auth.BeginPasskeySignIn(v.w, v.r)
	if err != nil {
		return err
	}
	return v.ask(ceremony, "/auth/passkey")
}

func (c *Console) finishPasskeySignIn(v *visit) error {
	if err := c.auth.FinishPasskeySignIn(v.w, v.r, v.response()); err != nil {
		return err
	}
	return v.goTo(auth.LocalPath(v.field("return")))
}
