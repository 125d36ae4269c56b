package evidence

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"countersign/evidence/internal/cursor"
)

// MaxList is the most elements that Decode accepts in one array.
const MaxList = 1 << 17

// Decode reads CBOR into the zero value that v points to. It accepts only the bytes that Encode
// would give for the result, so no value has two encodings. It does so in one pass, since a value's
// type says what each next item must be.
func Decode(data []byte, v any) error {
	into := reflect.ValueOf(v).Elem()
	read, known := decoders.Load(into.Type())
	if !known {
		read, _ = decoders.LoadOrStore(into.Type(), decoderOf(into.Type()))
	}
	c := cursor.Cursor{Rest: data}
	if read.(decoder)(&c, into); c.Broken || len(c.Rest) > 0 {
		return fmt.Errorf("%w, near byte %d", errNotDeterministic, len(data)-len(c.Rest))
	}
	return nil
}

// A decoder reads one item into a zero value, or breaks the cursor.
type decoder func(*cursor.Cursor, reflect.Value)

var decoders sync.Map // by type

// decoderOf panics for a type that records do not use, such as a map or a float: that is a bug.
func decoderOf(t reflect.Type) decoder {
	switch kind := t.Kind(); {
	case kind == reflect.String:
		return func(c *cursor.Cursor, v reflect.Value) { v.SetString(c.Text()) }
	case kind == reflect.Bool:
		return func(c *cursor.Cursor, v reflect.Value) { v.SetBool(c.Bool()) }
	case kind == reflect.Int, kind == reflect.Int64:
		return func(c *cursor.Cursor, v reflect.Value) {
			n := c.Int()
			c.Require(!v.OverflowInt(n))
			v.SetInt(n)
		}
	case kind == reflect.Array && t.Elem().Kind() == reflect.Uint8:
		return func(c *cursor.Cursor, v reflect.Value) { c.Fill(v.Bytes()) }
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return func(c *cursor.Cursor, v reflect.Value) { v.SetBytes(bytes.Clone(c.Bytes())) }
	case kind == reflect.Slice:
		return listDecoder(t)
	case kind == reflect.Struct && t.NumField() > 0 && t.Field(0).Tag.Get("cbor") == ",toarray":
		return tupleDecoder(t)
	case kind == reflect.Struct:
		return mapDecoder(t)
	}
	panic(fmt.Sprintf("evidence: %s cannot be decoded", t))
}

func listDecoder(t reflect.Type) decoder {
	read := decoderOf(t.Elem())
	return func(c *cursor.Cursor, v reflect.Value) {
		n := c.Expect(cursor.Array)
		if c.Require(n <= uint64(min(MaxList, len(c.Rest)))); c.Broken {
			return
		}
		v.Set(reflect.MakeSlice(t, int(n), int(n)))
		for i := 0; i < int(n) && !c.Broken; i++ {
			read(c, v.Index(i))
		}
	}
}

// tupleDecoder reads an array into the fields after the one that has the tag.
func tupleDecoder(t reflect.Type) decoder {
	var reads []decoder
	for i := 1; i < t.NumField(); i++ {
		reads = append(reads, decoderOf(t.Field(i).Type))
	}
	return func(c *cursor.Cursor, v reflect.Value) {
		c.Tuple(uint64(len(reads)))
		for i, read := range reads {
			read(c, v.Field(i+1))
		}
	}
}

// A member is a field of a struct that is encoded as a map.
type member struct {
	key      string // encoded
	field    int
	optional bool // it is left out if and only if it is zero
	read     decoder
}

func mapDecoder(t reflect.Type) decoder {
	var members []member
	for field := range t.Fields() {
		members = append(members, memberOf(field))
	}
	slices.SortFunc(members, func(a, b member) int { return cmp.Compare(a.key, b.key) })
	return func(c *cursor.Cursor, v reflect.Value) {
		left := c.Expect(cursor.Map)
		for _, m := range members {
			if left == 0 || !c.Skip(m.key) {
				c.Require(m.optional)
				continue
			}
			left--
			field := v.Field(m.field)
			m.read(c, field)
			c.Require(!m.optional || !field.IsZero())
		}
		c.Require(left == 0)
	}
}

func memberOf(field reflect.StructField) member {
	name, optional := strings.CutSuffix(field.Tag.Get("json"), ",omitzero")
	if name == "" || strings.ContainsAny(name, ",-") || field.Tag.Get("cbor") != "" {
		panic(fmt.Sprintf("evidence: the field %s has a tag that cannot be decoded", field.Name))
	}
	m := member{key: string(Encode(name)), field: field.Index[0], optional: optional}
	if t := field.Type; t.Kind() == reflect.Pointer && optional {
		read := decoderOf(t.Elem())
		m.read = func(c *cursor.Cursor, v reflect.Value) {
			v.Set(reflect.New(t.Elem()))
			read(c, v.Elem())
		}
	} else {
		m.read = decoderOf(t)
	}
	return m
}
