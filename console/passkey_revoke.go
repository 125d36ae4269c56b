package console

import (
	"countersign/engine/api"
	"countersign/evidence"
)

func init() { post("/passkeys/{fingerprint}/revocation", (*Console).revokeOwnPasskey) }

func (c *Console) revokeOwnPasskey(v *visit) error {
	var fingerprint evidence.Digest
	if fingerprint.UnmarshalText([]byte(v.path("fingerprint"))) != nil || v.person.Passkey(fingerprint) == nil {
		return api.NotFound("passkey", v.path("fingerprint"))
	}
	if err := c.engine.Revoke(v.ctx, v.caller, v.person.Stream, evidence.Revocation{Passkey: fingerprint}); err != nil {
		return err
	}
	return v.goTo("/passkeys")
}
