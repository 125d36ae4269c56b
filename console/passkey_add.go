package console

func init() {
	post("/passkeys/options", (*Console).beginEnrolment)
	post("/passkeys", (*Console).finishEnrolment)
}

func (c *Console) beginEnrolment(v *visit) error {
	ceremony, err := c.auth.BeginEnrolment(v.ctx, v.person)
	if err != nil {
		return err
	}
	return v.ask(ceremony, "/passkeys")
}

func (c *Console) finishEnrolment(v *visit) error {
	proposal, err := c.auth.FinishEnrolment(v.ctx, v.person, v.field("label"), v.r.Form.Has("lost"), v.response())
	if err != nil {
		return err
	}
	return v.goTo(proposalHref(proposal))
}
