package console

import (
	"countersign/approvals"
	"countersign/console/ui"
	"countersign/engine/api"
	"countersign/engine/store"
	"countersign/evidence"
)

func init() { get("/passkeys", (*Console).listPasskeys) }

func (c *Console) listPasskeys(v *visit) error {
	// An activation waits for the person or for an administrator. The engine leaves out other people's.
	filter := store.ProposalFilter{Status: evidence.Pending, Seats: []string{v.person.Stream.String(), evidence.RoleAdmin}, Search: "countersign.passkey."}
	found, err := c.engine.Inbox(v.ctx, v.caller, filter, api.Page{Limit: 500})
	if err != nil {
		return err
	}
	waiting := map[evidence.Digest]evidence.ID{}
	for _, read := range found.Items {
		if args, err := approvals.ParseBuiltInArgs(read.Proposal.Args); err == nil && read.Case.Name == "" {
			waiting[args.Passkey] = read.Proposal.ID
		}
	}
	view := c.engine.Ledger().View(v.ctx)
	own := view.Stream(v.person.Stream)
	if err := view.Err(); err != nil {
		return err
	}
	return c.page(v, ui.Page{Title: "Passkeys", Changes: changesOf(own)}, passkeysPage(own.Person, waiting))
}
