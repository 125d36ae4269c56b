package evidence

// Policy puts a policy in force.
type Policy struct {
	Text string `json:"text"`
}

// Halt stops all grants, except those of built-in actions.
type Halt struct {
	Reason string `json:"reason"`
}

// Resumption ends a halt.
type Resumption struct{}

// LogKey names the key that signs checkpoints from this record on.
type LogKey struct {
	Key string `json:"key"` // a signed-note verifier key, whose name is the log's origin
	// Endorsement is the previous key's signed note of EndorsementText.
	Endorsement string `json:"endorsement,omitzero"`
	// Restored is set if the log goes on from a backup under a new origin.
	Restored bool `json:"restored,omitzero"`
}

// EndorsementText is what a log key signs to hand over to the next. No
// checkpoint has this form, since its second line is not a number.
func EndorsementText(nextKey string) string { return "countersign/1 next log key\n" + nextKey + "\n" }

// Invitation lets whoever holds its token become an administrator, once. Only
// the latest invitation counts.
type Invitation struct {
	Person  StreamID `json:"person"`
	Token   Digest   `json:"token"`
	Expires Time     `json:"expires"`
	Reason  string   `json:"reason"`
}
