package console

import "net/http"

func init() { public(http.MethodPost, "/sign-out", (*Console).signOut) }

func (c *Console) signOut(v *visit) error {
	if err := c.auth.SignOut(v.w, v.r); err != nil {
		return err
	}
	return v.goTo("/sign-in?out")
}
