package policy_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"countersign/approvals/policy"
)

// expectFaults maps arguments to the start of their error, or to "" if they fit.
func expectFaults(t *testing.T, a *policy.Action, cases map[string]string) {
	t.Helper()
	for args, want := range cases {
		for range 10 { // the validator visits members in a random order
			err := a.CheckArgs(args)
			fault, _ := errors.AsType[*policy.ArgsError](err)
			if (err == nil) != (want == "") || err != nil && !strings.HasPrefix(fault.Pointer+" "+fault.Detail, want) {
				t.Errorf("%s gives %v; want %q", args, err, want)
				break
			}
		}
	}
}

func TestSchema(t *testing.T) {
	expectFaults(t, mustAction(t, mustParse(t, lending), "loan.approve"), map[string]string{
		`{"amount":1000.10,"term":12.0,"start":"2028-02-29"}`: "",
		`{"amount":9007199254740993.07,"start":null}`:         "",
		`{"amount":0.07000000000000000001}`:                   "/amount must be a multiple of 0.01",
		`{"amount":1e999999999}`:                              "/amount a number has too many digits",
		`{"term":13}`:                                         "/amount is required",
		`{"amount":"5","term":13,"start":"x"}`:                "/amount got string, want number",
		`{"amount":5,"start":"2027-02-29"}`:                   "/start must be a date",
		`{"amount":5,"z":1,"b/c":1,"d":1}`:                    "/b~1c is not declared",
		`{"amount":5,"amount":6}`:                             " the arguments must be",
		`[]`:                                                  " the arguments must be",
	})
}

func TestReasons(t *testing.T) {
	good := `{"reasons":[{"code":"debt","claims":["dti","debt"]},{"code":"income","claims":["pay"]}]}`
	expectFaults(t, mustAction(t, mustParse(t, lending), "loan.decline"), map[string]string{
		good:                   "",
		`{}`:                   "/reasons give",
		`{"reasons":[]}`:       "/reasons give",
		`{"reasons":["debt"]}`: "/reasons/0 a reason is",
		strings.Replace(good, `"income"`, `"age"`, 1):         "/reasons/1/code the code must be one of income, debt",
		strings.Replace(good, `"income"`, `"debt"`, 1):        "/reasons/1/code the reason debt is given twice",
		strings.Replace(good, `["pay"]`, `[]`, 1):             "/reasons/1/claims",
		strings.Replace(good, `["pay"]`, `[1]`, 1):            "/reasons/1/claims",
		strings.Replace(good, `["pay"]`, `["a"],"note":1`, 1): "/reasons/1 a reason is",
		strings.Replace(good, `{`, `{"note":1,`, 1):           "/note is not declared",
	})
	want := []policy.GivenReason{{Code: "debt", Claims: []string{"dti", "debt"}}, {Code: "income", Claims: []string{"pay"}}}
	if got := policy.ReasonsOf(good); !reflect.DeepEqual(got, want) || policy.ReasonsOf(`{"reasons":"none"}`) != nil {
		t.Errorf("got %v", got)
	}
}

func TestFields(t *testing.T) {
	want := []policy.Field{
		{Name: "amount", Label: "Amount", Type: "number", Format: "money", Currency: "USD", Required: true},
		{Name: "term", Label: "term", Type: "integer", Format: "months", Enum: []string{"12", "24"}},
		{Name: "start", Label: "start", Type: "string", Format: "date"},
	}
	if got := mustAction(t, mustParse(t, lending), "loan.approve").Fields(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestLocalDefinitions(t *testing.T) {
	a := mustAction(t, mustParse(t, `
actions:
  pay:
    rules: [{then: deny}]
    args:
      $defs: {sum: {type: number, format: money, maximum: 9007199254740992}}
      properties: {fee: {$ref: "#/$defs/sum", title: Fee}}
`), "pay")
	expectFaults(t, a, map[string]string{`{"fee":9007199254740992}`: "", `{"fee":9007199254740993}`: "/fee must be at most 9007199254740992"})
	if got := a.Fields(); !reflect.DeepEqual(got, []policy.Field{{Name: "fee", Label: "Fee", Type: "number", Format: "money"}}) {
		t.Errorf("got %+v", got)
	}
}

func TestRefusedMemberNamesGiveOneFault(t *testing.T) {
	p := mustParse(t, `actions: {a: {rules: [{then: deny}], args: {additionalProperties: {propertyNames: {maxLength: 2}}}}}`)
	expectFaults(t, mustAction(t, p, "a"), map[string]string{`{"a":{"long":1},"b":{},"c":{},"d":{}}`: ` no member may be named "long"`})
}
