package policy_test

import (
	"fmt"
	"strings"
	"testing"

	"countersign/approvals/policy"
)

func TestBuiltInActionsNeedAnAdministratorWhateverThePolicy(t *testing.T) {
	for _, text := range []string{"", lending, "actions: {}", `actions: {"*": {rules: [{then: approve}]}}`} {
		p := mustParse(t, text)
		for _, name := range []string{
			policy.ActionPolicySet, policy.ActionRoleGrant, policy.ActionPasskeyActivate, policy.ActionPersonReinstate,
			policy.ActionGrantsResume, policy.ActionCaseErase, policy.ActionLogRotate,
		} {
			expect(t, p, policy.Input{Action: name}, "review built-in [{admin 1}]", "")
			if a := mustAction(t, p, name); !a.Repeatable || a.Title == name {
				t.Errorf("got %+v", a)
			}
		}
	}
}

func TestPolicyCanOnlyRaiseABuiltInQuorum(t *testing.T) {
	p := mustParse(t, `
actions:
  countersign.role.grant:
    rules:
      - {name: junior, when: args.role == "clerk", approvals: [{role: manager}]}
      - {name: senior, when: args.role == "admin", approvals: [{role: admin, count: 2}]}
`)
	grant := func(args string) policy.Input { return policy.Input{Action: policy.ActionRoleGrant, Args: args} }
	expect(t, p, grant(`{"role":"clerk"}`), "review junior [{manager 1} {admin 1}]", "")
	expect(t, p, grant(`{"role":"other"}`), "review senior [{admin 2}]", "strictest")
	expect(t, p, grant(`{}`), "review senior [{admin 2}]", "cannot be evaluated")
	if got := fmt.Sprint(p.BuiltInQuorums()); got != "[[{manager 1} {admin 1}] [{admin 2}] [{admin 1}]]" {
		t.Errorf("got %s", got)
	}

	for entry, want := range map[string]string{
		"rules: [{then: approve}]": "not then", "rules: [{then: deny}]": "not then", "args: {required: [x]}": "has no key",
	} {
		if got := mistakesIn(t, "actions: {countersign.policy.set: {"+entry+"}}"); !strings.Contains(got.Error(), want) {
			t.Errorf("%s gives %v", entry, got)
		}
	}
}
