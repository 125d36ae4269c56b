package condition

import (
	"encoding/json"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"countersign/evidence/exactjson"
)

// JSON is the text of a JSON value, as opposed to a string.
type JSON string

// Variables are the values of one evaluation. They are not safe for concurrent use.
type Variables struct{ bindings map[string]any }

// Bind takes strings, JSON and maps of them. Each is decoded when a condition first reads it.
func Bind(values map[string]any) Variables {
	bindings := make(map[string]any, len(values))
	for name, value := range values {
		bindings[name] = func() ref.Val { return Value(value) }
	}
	return Variables{bindings}
}

// Value converts strings, JSON, and slices and maps of them to CEL. A part that cannot be
// represented becomes an error value, so only a condition that reads that part fails.
func Value(v any) ref.Val {
	switch v := v.(type) {
	case JSON:
		decoded, err := exactjson.Decode(string(v))
		if err != nil {
			return types.NewErr("a value is not valid JSON")
		}
		return Value(decoded)
	case json.Number:
		return parseNumber(string(v))
	case []any:
		items := make([]ref.Val, len(v))
		for i, item := range v {
			items[i] = Value(item)
		}
		return types.NewRefValList(types.DefaultTypeAdapter, items)
	case map[string]any:
		members := make(map[ref.Val]ref.Val, len(v))
		for name, member := range v {
			members[types.String(name)] = Value(member)
		}
		return types.NewRefValMap(types.DefaultTypeAdapter, members)
	}
	return types.DefaultTypeAdapter.NativeToValue(v)
}
