package policy

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"math/big"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"countersign/approvals/internal/condition"
	"countersign/evidence/exactjson"
)

// An ArgsError says where and how arguments break their action's declaration.
type ArgsError struct {
	Pointer string // a JSON pointer, relative to args
	Detail  string
}

func (e *ArgsError) Error() string { return "args" + e.Pointer + ": " + e.Detail }

func decodeArgs(argsJSON string) (map[string]any, error) {
	decoded, err := exactjson.Decode(cmp.Or(argsJSON, "{}"))
	args, isObject := decoded.(map[string]any)
	if err != nil || !isObject {
		return nil, &ArgsError{"", "the arguments must be a valid JSON object"}
	}
	return args, nil
}

// CheckArgs returns an *ArgsError unless the arguments are an object that fits the action's schema
// and gives its reasons. Of several faults it always reports the same one. "" stands for {}.
func (a *Action) CheckArgs(argsJSON string) error { return a.checkArgs(argsJSON, false) }

func (a *Action) checkArgs(argsJSON string, format1 bool) error {
	args, err := decodeArgs(argsJSON)
	if err != nil {
		return err
	}
	if len(a.Reasons) > 0 {
		if err := a.checkReasons(args["reasons"]); err != nil {
			return err
		}
	}
	if err := a.Conditions.check(args); err != nil {
		return err
	}
	if a.args == nil {
		return nil
	}
	// The validator would expand such a number in full.
	if pointer, found := findInexact(args); found {
		return &ArgsError{pointer, condition.ErrInexact.Error()}
	}
	if err := firstFault(a.args.compiled.Validate(args)); err != nil || format1 {
		return err
	}
	if pointer := a.survey(args).negativeMoney; pointer != "" {
		return &ArgsError{pointer, "is money, and cannot be negative unless the policy gives it a negative minimum"}
	}
	return nil
}

func findInexact(v any) (pointer string, found bool) {
	switch v := v.(type) {
	case json.Number:
		return "", !condition.CanHold(string(v))
	case []any:
		for i, item := range v {
			if rest, found := findInexact(item); found {
				return pointerTo(strconv.Itoa(i)) + rest, true
			}
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			if rest, found := findInexact(v[name]); found {
				return pointerTo(name) + rest, true
			}
		}
	}
	return "", false
}

func pointerTo(path ...string) string {
	var pointer jsontext.Pointer
	for _, step := range path {
		pointer = pointer.AppendToken(step)
	}
	return string(pointer)
}

// firstFault picks a validation error deterministically, by pointer and text, since the validator
// reports them in map order.
func firstFault(err error) error {
	invalid, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err
	}
	var faults []*ArgsError
	for _, cause := range rootCauses(invalid) {
		faults = append(faults, describe(cause))
	}
	return slices.MinFunc(faults, func(a, b *ArgsError) int {
		return cmp.Or(cmp.Compare(a.Pointer, b.Pointer), cmp.Compare(a.Detail, b.Detail))
	})
}

// rootCauses flattens errors that only wrap others.
func rootCauses(err *jsonschema.ValidationError) (causes []*jsonschema.ValidationError) {
	switch err.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range err.Causes {
			causes = append(causes, rootCauses(cause)...)
		}
	}
	if len(causes) == 0 {
		return append(causes, err)
	}
	return causes
}

func describe(err *jsonschema.ValidationError) *ArgsError {
	pointer := pointerTo(err.InstanceLocation...)
	// The library's own messages round limits through float64.
	limit := func(relation string, want *big.Rat) *ArgsError {
		decimal, _ := condition.Decimal(want)
		return &ArgsError{pointer, "must be " + relation + " " + decimal}
	}
	switch fault := err.ErrorKind.(type) {
	case *kind.Required:
		return &ArgsError{pointer + pointerTo(slices.Min(fault.Missing)), "is required"}
	case *kind.AdditionalProperties:
		return &ArgsError{pointer + pointerTo(slices.Min(fault.Properties)), "is not declared in the policy; leave it out"}
	case *kind.Minimum:
		return limit("at least", fault.Want)
	case *kind.Maximum:
		return limit("at most", fault.Want)
	case *kind.ExclusiveMinimum:
		return limit("more than", fault.Want)
	case *kind.ExclusiveMaximum:
		return limit("less than", fault.Want)
	case *kind.MultipleOf:
		return limit("a multiple of", fault.Want)
	case *kind.PropertyNames:
		// The library reuses this error's location for the next member, so it cannot be trusted.
		return &ArgsError{"", "no member may be named " + strconv.Quote(fault.Property)}
	case *kind.Format:
		if fault.Want == "date" {
			return &ArgsError{pointer, "must be a date, written as YYYY-MM-DD"}
		}
	}
	return &ArgsError{pointer, err.ErrorKind.LocalizedString(message.NewPrinter(language.English))}
}
