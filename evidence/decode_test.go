package evidence

import (
	"bytes"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/fxamacker/cbor/v2"
)

var lenient, _ = cbor.DecOptions{
	MaxNestedLevels:   12,
	MaxArrayElements:  MaxList,
	IndefLength:       cbor.IndefLengthForbidden,
	TagsMd:            cbor.TagsForbidden,
	FieldNameMatching: cbor.FieldNameMatchingCaseSensitive,
	ExtraReturnErrors: cbor.ExtraDecErrorUnknownField,
}.DecMode()

// decodeByDefinition is what the decoders must agree with: the library decodes, and the result must
// encode to the same bytes.
func decodeByDefinition(data []byte, v any) error {
	if err := lenient.Unmarshal(data, v); err != nil {
		return err
	}
	if !bytes.Equal(Encode(v), data) {
		return errors.New("not the deterministic encoding")
	}
	return nil
}

func agreeOnContent(t *testing.T, kind Kind, raw []byte) (accepted bool) {
	t.Helper()
	got, want := kind.Empty(), kind.Empty()
	a, b := Decode(raw, got), decodeByDefinition(raw, want)
	if (a == nil) != (b == nil) || a == nil && !reflect.DeepEqual(got, want) {
		t.Fatalf("%s %x is read as %+v, %v; want %+v, %v", kind, raw, got, a, want, b)
	}
	return a == nil
}

// randomContent encodes a content in which about `set` of the values are not zero.
func randomContent(kind Kind, random *rand.Rand, set float64) []byte {
	var fill func(reflect.Value)
	fill = func(v reflect.Value) {
		if !v.CanSet() || v.Kind() != reflect.Struct && random.Float64() >= set {
			return
		}
		switch v.Kind() {
		case reflect.String:
			v.SetString([]string{"a", "é", "of more than 23 bytes in all"}[random.IntN(3)])
		case reflect.Bool:
			v.SetBool(true)
		case reflect.Int, reflect.Int64:
			v.SetInt([]int64{1, 23, 24, -25, 256, 1 << 16, 1 << 32, math.MaxInt64, math.MinInt64}[random.IntN(9)])
		case reflect.Uint8:
			v.SetUint(1)
		case reflect.Pointer:
			v.Set(reflect.New(v.Type().Elem()))
			fill(v.Elem())
		case reflect.Array:
			fill(v.Index(0))
		case reflect.Slice:
			n := random.IntN(3)
			v.Set(reflect.MakeSlice(v.Type(), n, n))
			for i := range n {
				fill(v.Index(i))
			}
		case reflect.Struct:
			for _, field := range v.Fields() {
				fill(field)
			}
		}
	}
	content := kind.Empty()
	fill(reflect.ValueOf(content).Elem())
	return Encode(content)
}

func TestDecodeAgreesWithItsDefinitionOnChangedBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, kind := range Kinds() {
		for _, set := range []float64{0, 0.5, 1} {
			raw := randomContent(kind, random, set)
			for i, b := range raw {
				agreeOnContent(t, kind, raw[:i])
				agreeOnContent(t, kind, slices.Concat(raw[:i], raw[i+1:]))
				for _, other := range [][]byte{{b + 1}, {b - 1}, {b ^ 0x20}, {b ^ 0x80}, {b, b}, {b&0xe0 | 24, b & 0x1f}, {0xc2, b}} {
					agreeOnContent(t, kind, slices.Concat(raw[:i], other, raw[i+1:]))
				}
			}
		}
	}
}

// Changing a byte seldom gives well-formed CBOR. This drops, adds and replaces whole items.
func TestDecodeAgreesWithItsDefinitionOnChangedItems(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	others := []any{
		nil, false, true, 0, 1, -1, uint64(1 << 63), 1.5, "", "a", "\xff", []any{}, []any{0}, map[any]any{},
		map[any]any{"start": 0, "end": 0}, []byte{}, make([]byte, 16), make([]byte, 24), make([]byte, 32),
	}
	for _, kind := range Kinds() {
		for _, set := range []float64{0, 0.3, 0.7, 1, 1} {
			raw := randomContent(kind, random, set)
			var whole any
			if !agreeOnContent(t, kind, raw) || lenient.Unmarshal(raw, &whole) != nil {
				t.Fatalf("%s %x is refused", kind, raw)
			}
			var change func(item any, put func(any))
			change = func(item any, put func(any)) {
				for _, other := range others {
					put(other)
					agreeOnContent(t, kind, Encode(whole))
				}
				put(item)
				switch item := item.(type) {
				case []any:
					for i := range item {
						change(item[i], func(other any) { item[i] = other })
					}
				case map[any]any:
					for _, key := range slices.Collect(maps.Keys(item)) {
						value := item[key]
						delete(item, key)
						agreeOnContent(t, kind, Encode(whole))
						change(value, func(other any) { item[key] = other })
					}
					item["unknown"] = 1
					agreeOnContent(t, kind, Encode(whole))
					delete(item, "unknown")
				}
			}
			change(whole, func(other any) { whole = other })
		}
	}
}

func TestDecodeAgreesWithItsDefinitionOnTheLongestList(t *testing.T) {
	for n, want := range map[int]bool{MaxList: true, MaxList + 1: false} {
		if agreeOnContent(t, "export", Encode(&Export{Since: make([]int64, n)})) != want {
			t.Errorf("a list of %d: accepted is not %t", n, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	kinds, random := Kinds(), rand.New(rand.NewPCG(5, 6))
	for i, kind := range kinds {
		f.Add(uint8(i), randomContent(kind, random, 0.8))
	}
	f.Fuzz(func(t *testing.T, i uint8, raw []byte) { agreeOnContent(t, kinds[int(i)%len(kinds)], raw) })
}
