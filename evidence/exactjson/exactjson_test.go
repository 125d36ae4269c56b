package exactjson

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestCanonical(t *testing.T) {
	for in, want := range map[string]string{
		"\t {\"b\" : [1.0, true, null],\r\n\"a\":{}} \n": `{"a":{},"b":[1,true,null]}`,
		`{"\ud83d\ude00":1,"\uff5e":2}`:                  `{"～":2,"😀":1}`, // UTF-16 order is the reverse
		`"\u0041\/\u000A\u001F<\u007f\u2028\"\\"`:        "\"A/\\n\\u001f<\x7f\u2028\\\"\\\\\"",
		`[-0,0.0e7,0e99999999999999999999999]`:           `[0,0,0]`,
		`[0.10,5.2E+3,-12.50e-1,9007199254740993]`:       `[0.1,5200,-1.25,9007199254740993]`,
		`[1e20,1e21,1e-20,1e-21]`:                        `[100000000000000000000,1e21,0.00000000000000000001,1e-21]`,
		`[1e999999999,1.50e-999999999]`:                  `[1e999999999,15e-1000000000]`,
		nested(MaxDepth):                                 nested(MaxDepth),
	} {
		if got, err := Canonical(in); got != want || err != nil {
			t.Errorf("Canonical(%s) = %s, %v; want %s", in, got, err, want)
		}
	}
}

func TestRefusedValuesEqualNothing(t *testing.T) {
	for _, in := range []string{
		"", " ", "{", "[1,]", "[}", "]", "1 2", "{}x", "01", "NaN", `{"a"}`, `{1:2}`, `{"a":1,"\u0061":2}`,
		"\"\xff\"", `"\ud800"`, nested(MaxDepth + 1), "10e999999999999999999", "1e-99999999999999999999",
	} {
		if got, err := Canonical(in); err == nil || Equal(in, in) || Equal("1", in) {
			t.Errorf("%q was accepted as %q", in, got)
		}
	}
}

func TestNumbersAreEqualExactlyWhenTheirValuesAre(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	spellings := map[string]string{} // by exact value
	for range 20000 {
		in := fmt.Sprintf("%s%d.%0*de%d", []string{"", "-"}[r.IntN(2)], r.IntN(3)*10, 1+r.IntN(4), r.IntN(3)*5, r.IntN(60)-30)
		got, err := Canonical(in)
		if err != nil {
			t.Fatal(in, err)
		}
		before, _ := new(big.Rat).SetString(in)
		after, _ := new(big.Rat).SetString(got)
		if before.Cmp(after) != 0 || !Equal(in, got) {
			t.Fatalf("%s became %s", in, got)
		}
		if other, seen := spellings[before.String()]; seen && other != got {
			t.Fatalf("one number is spelt both %s and %s", other, got)
		}
		spellings[before.String()] = got
	}
	if Equal("9007199254740993", "9007199254740992") {
		t.Error("numbers were compared as floats")
	}
}

const sample = `{"z" : 0.10, "s\\":"\"no\": \\", "l":[{"\u006cabel":{ }}, [ ], "x"], "":null}`

func TestNames(t *testing.T) {
	if got, want := slices.Collect(Names(sample)), []string{"z", `s\`, "l", "label", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	for cut := range len(sample) {
		if got := slices.Collect(Names(sample[:cut])); len(got) > 5 {
			t.Errorf("%s has the names %q", sample[:cut], got)
		}
	}
}

func TestLeaves(t *testing.T) {
	want := []Leaf{
		{[]string{"z"}, "0.10"}, {[]string{`s\`}, `"\"no\": \\"`}, {[]string{"l", "0", "label"}, "{}"},
		{[]string{"l", "1"}, "[]"}, {[]string{"l", "2"}, `"x"`}, {[]string{""}, "null"},
	}
	if got := Leaves(sample); !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := Leaves(`{"a":[1,`); got != nil {
		t.Errorf("malformed JSON has the leaves %q", got)
	}
}

func BenchmarkNames(b *testing.B) {
	event := `{"args":{"ref":"A-77"},"text":"` + strings.Repeat("Checking income. ", 60) + `"}`
	b.SetBytes(int64(len(event)))
	for b.Loop() {
		for range Names(event) {
		}
	}
}
