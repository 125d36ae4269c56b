package verify

import "countersign/evidence"

// Trust is everything that a verifier believes without proof. Its user supplies
// it, and never the file being checked. As JSON it is the trust file.
type Trust struct {
	// LogKey is any key of the log. Later ones are followed from it.
	LogKey string `json:"log_key,omitzero"`
	// FirstAdmins, if any, are the fingerprints of the only passkeys that may be
	// activated by invitation. Every other passkey then traces back to one.
	FirstAdmins []evidence.Digest `json:"first_admins,omitzero"`
	// FirstPolicy, if set, is the digest of the policy that the log began with.
	FirstPolicy evidence.Digest `json:"first_policy,omitzero"`
	// Checkpoints are earlier checkpoints that the bundle's must extend.
	Checkpoints []string `json:"checkpoints,omitzero"`
}
