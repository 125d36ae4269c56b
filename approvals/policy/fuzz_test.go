package policy_test

import (
	"errors"
	"testing"

	"countersign/approvals/policy"
)

func FuzzParse(f *testing.F) {
	f.Add("actions:\n  pay:\n    rules:\n      - {name: small, when: args.amount <= 10, then: approve}\n      - {name: other, approvals: [{role: a, count: 2}]}\n", `{"amount": 5}`)
	f.Fuzz(func(t *testing.T, text, args string) {
		p, err := policy.Parse(text)
		if mistakes, _ := errors.AsType[policy.Mistakes](err); err != nil {
			if len(mistakes) == 0 {
				t.Errorf("a refusal names no mistake: %v", err)
			}
			return
		}
		if outcome := p.Evaluate(policy.Input{Action: "pay", Args: args, Flagged: true}); outcome.Effect == policy.Approve {
			t.Errorf("it approved a flagged proposal: %+v", outcome)
		}
	})
}
