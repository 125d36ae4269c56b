package api

import "countersign/evidence"

// PassCall is how a gateway asks whether a tool may run without a proposal.
var PassCall = Write[CallRequest, Events]("passCall", "POST", "/v1/runs/{id}/calls",
	"Record a tool call that the policy passes through, or refuse it with needs_proposal", evidence.RoleGateway)

// CodeNeedsProposal refuses a call that the policy does not pass through.
const CodeNeedsProposal = "needs_proposal"

// CallRequest states a call that is about to be made.
type CallRequest struct {
	Run  string        `json:"-" path:"id"`
	Call string        `json:"call" jsonschema:"Ties the tool's result to this call."`
	Tool string        `json:"tool" jsonschema:"The action's name in the policy."`
	Args evidence.JSON `json:"args,omitzero" jsonschema:"An object."`
}
