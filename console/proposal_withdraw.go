package console

import "countersign/engine/api"

func init() { post("/proposals/{id}/withdrawal", (*Console).withdrawProposal) }

func (c *Console) withdrawProposal(v *visit) error {
	if _, err := c.engine.Withdraw(v.ctx, v.caller, &api.WithdrawRequest{Proposal: v.path("id")}); err != nil {
		return err
	}
	return v.goTo(proposalHref(v.id()))
}
