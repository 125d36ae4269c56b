// Package approvals holds the rules of the gate: what a proposal requires, when
// it lapses, whose signatures count, and when it may be granted. It is pure.
// The engine applies each rule before it writes a record, and the offline
// verifier applies the same rule to the state just before that record.
package approvals

import "fmt"

// A Violation is a rule's refusal. Detail says what to do about it.
type Violation struct {
	Code   string
	Detail string
}

func (v *Violation) Error() string { return v.Detail }

// The codes of violations. They are part of the API.
const (
	CodeDuplicate      = "duplicate_proposal"
	CodeInvalid        = "invalid_proposal"
	CodeStale          = "stale"
	CodeExpired        = "expired"
	CodeNotPending     = "not_pending"
	CodeNotApproved    = "not_approved"
	CodeAlreadyGranted = "already_granted"
	CodeArgsMismatch   = "args_mismatch"
	CodeHalted         = "halted"
	CodeResultRecorded = "result_recorded"
	CodeNotEligible    = "not_eligible"
	CodeRulingMissing  = "ruling_missing"
	CodeBadSignature   = "bad_signature"
)

func violation(code, format string, args ...any) error {
	return &Violation{Code: code, Detail: fmt.Sprintf(format, args...)}
}
