package evidence

import (
	"bytes"
	"reflect"
	"testing"
)

func agree(t *testing.T, raw []byte) { //nolint:thelper // it is a fuzz target too
	var fast, general Header
	if a, b := fast.decode(raw), decodeByDefinition(raw, &general); (a == nil) != (b == nil) || a == nil && fast != general {
		t.Errorf("header %x: %v, and Decode: %v", raw, a, b)
	}
	var fastBody, generalBody body
	a := fastBody.decode(raw) == nil && Decode(fastBody.Content, new(Hold)) == nil
	b := decodeByDefinition(raw, &generalBody) == nil && decodeByDefinition(generalBody.Content, new(Hold)) == nil
	if a != b || a && !reflect.DeepEqual(fastBody, generalBody) {
		t.Errorf("body %x: accepted: %t, and by Decode: %t", raw, a, b)
	}
}

func sampleFrames() [][]byte {
	r := NewDraft(StreamID{1}, Actor{Kind: ByKey, Name: "é"}, &Hold{}).Seal(24, 1<<50, Head{Position: 255}, []Head{{Position: -70000}})
	return [][]byte{r.RawHeader, r.RawBody}
}

func TestFramesAgreeWithDecodeOnEveryChangeOfAByte(t *testing.T) {
	for _, raw := range sampleFrames() {
		for i := range raw {
			agree(t, raw[:i])
			for value := range 256 {
				changed := bytes.Clone(raw)
				changed[i] = byte(value)
				agree(t, changed)
			}
		}
	}
}

func FuzzFrames(f *testing.F) {
	for _, raw := range sampleFrames() {
		f.Add(raw)
	}
	f.Fuzz(agree)
}
