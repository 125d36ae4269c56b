package console

func init() { post("/proposals/{id}/questions", (*Console).askAgent) }

func (c *Console) askAgent(v *visit) error {
	if _, err := c.engine.Ask(v.ctx, v.caller, v.path("id"), v.field("text")); err != nil {
		return err
	}
	return v.goTo(proposalHref(v.id()) + "#questions")
}
