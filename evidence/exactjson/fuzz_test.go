package exactjson_test

import (
	"testing"

	"countersign/evidence/exactjson"
)

func FuzzCanonical(f *testing.F) {
	f.Add(`{"b": [1.0e2, -0, null], "\u00e9": {"c": "x\n"}}`)
	f.Fuzz(func(t *testing.T, value string) {
		canonical, err := exactjson.Canonical(value)
		if err != nil {
			return
		}
		if again, _ := exactjson.Canonical(canonical); again != canonical || !exactjson.Equal(value, canonical) {
			t.Errorf("%q became %q, and then %q", value, canonical, again)
		}
	})
}
