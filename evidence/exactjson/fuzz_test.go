package exactjson_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"countersign/evidence/exactjson"
)

func FuzzCanonical(f *testing.F) {
	for _, seed := range []string{
		`{"b": [1.0e2, -0, null], "\u00e9": {"c": "x\n"}}`, `[{}, [], true, false, 15e-30]`, ``, `1 2`, `[1,`, `{"a":`,
		`{"a":1,"a":1}`, `"\ud800"`, `[1e1000000000000000000]`,
		strings.Repeat("[", 64) + strings.Repeat("]", 64), strings.Repeat("[", 65) + strings.Repeat("]", 65),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		canonical, err := exactjson.Canonical(value)
		decoded, decodeErr := exactjson.Decode(value)
		if (err == nil) != (decodeErr == nil) {
			t.Fatalf("%q: Canonical gives %v, and Decode %v", value, err, decodeErr)
		} else if err != nil {
			return
		}
		var want any
		standard := json.NewDecoder(strings.NewReader(canonical))
		if standard.UseNumber(); standard.Decode(&want) != nil || !reflect.DeepEqual(decoded, want) {
			t.Errorf("%q is decoded as %#v, want %#v", value, decoded, want)
		}
		if again, _ := exactjson.Canonical(canonical); again != canonical || !exactjson.Equal(value, canonical) {
			t.Errorf("%q became %q, and then %q", value, canonical, again)
		}
	})
}
