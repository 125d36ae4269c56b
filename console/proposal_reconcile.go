package console

import (
	"github.com/go-json-experiment/json"

	"countersign/engine/api"
	"countersign/evidence"
)

func init() { post("/proposals/{id}/result", (*Console).reconcileProposal) }

func (c *Console) reconcileProposal(v *visit) error {
	read, err := c.engine.ReadProposal(v.ctx, v.caller, v.path("id"))
	if err != nil {
		return err
	}
	if read.Proposal.Grant == nil || v.field("note") == "" {
		return api.Invalid("", "reconciling needs a proposal that was granted, and a note of how you know its result")
	}
	output, err := json.Marshal(map[string]string{"note": v.field("note")})
	if err != nil {
		return err
	}
	result := &api.ResultRequest{Grant: read.Proposal.Grant.Content.ID.String(), Status: evidence.Status(v.field("status")), Output: evidence.JSON(output)}
	if _, err := c.engine.AddResult(v.ctx, v.caller, result); err != nil {
		return err
	}
	return v.goTo(proposalHref(v.id()))
}
