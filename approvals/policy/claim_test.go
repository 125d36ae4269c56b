package policy_test

import (
	"fmt"
	"testing"

	"countersign/approvals/policy"
)

func TestMeaning(t *testing.T) {
	for value, want := range map[string]string{"5200.10": "It is 5200.10.", `"A \"B\" {value}"`: `It is A "B" {value}.`, "true": "It is true."} {
		if got := (policy.Claim{Means: "It is {value}."}).Meaning(value); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestOnlyVouchedClaimsApprove(t *testing.T) {
	const text = `
actions:
  a:
    claims:
      income: {means: "Pay is {value}.", from: [los]}
      debt: {means: "Debt is {value}.", from: [los]}
      meant: {means: "It is {value}."}
      supplied: {from: [los]}
      bare:
      ratio: {formula: debt * 1.5 / income}
      doubled: {formula: ratio * 2}
      loose: {formula: debt / meant, means: "It is {value}.", from: [los]}
      chicken: {formula: egg + 1}
      egg: {formula: chicken - 1}
    rules:
      - {name: first, when: '%s', then: deny}
      - {name: alone, when: '%s', then: approve}
      - {name: later, when: claims.other.value == 1, approvals: [{role: underwriter}]}
`
	in := policy.Input{Action: "a", Claims: map[string]string{}}
	for _, name := range []string{"income", "debt", "meant", "supplied", "bare", "ratio", "doubled", "loose", "chicken", "egg", "other"} {
		in.Claims[name] = "1"
	}
	for read, vouched := range map[string]bool{
		`claims.income.value == 1`:              true,
		`claims["debt"].value == 1`:             true,
		`claims.ratio.value == 1`:               true,
		`claims.doubled.value == 1`:             true,
		`claims.meant.value == 1`:               false,
		`claims.supplied.value == 1`:            false,
		`claims.bare.value == 1`:                false,
		`claims.loose.value == 1`:               false,
		`claims.egg.value == 1`:                 false,
		`.claims.other.value == 1`:              false,
		`has(claims.other)`:                     false,
		`"income" in claims`:                    false,
		`size(claims) > 0`:                      false,
		`claims["in" + "come"].value == 1`:      false,
		`[claims].all(c, c.other.value == 1)`:   false,
		`claims.all(k, claims[k].value == 1)`:   false,
		`{"k": claims.other}.k.value == 1`:      false,
		`[1].all(x, claims.other.value == 1.0)`: false,
	} {
		want, reason := "review later [{underwriter 1}]", "meaning and supplier"
		if vouched {
			want, reason = "approve alone []", ""
		}
		expect(t, mustParse(t, fmt.Sprintf(text, "1 > 2", read)), in, want, reason)
		expect(t, mustParse(t, fmt.Sprintf(text, "!("+read+")", "true")), in, want, reason)
	}
}
