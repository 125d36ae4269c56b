package console

func init() { get("/proposals/{id}/integrity", (*Console).verifyProposal) }

// verifyProposal is apart from the page, since its cost grows with the case.
func (c *Console) verifyProposal(v *visit) error {
	read, err := c.engine.ReadProposal(v.ctx, v.caller, v.path("id"))
	if err != nil {
		return err
	}
	report, err := c.engine.VerifyCase(v.ctx, read.Case.Stream)
	if err != nil {
		return err
	}
	return v.fragment(integrity(report.Err()))
}
