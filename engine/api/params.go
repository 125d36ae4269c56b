package api

import (
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// The places, besides the JSON body, that a request's member can come from.
const (
	InPath   = "path"
	InQuery  = "query"
	InHeader = "header"
	InBody   = "body" // the whole body, as bytes
)

// A Param is a member of a request that is not in its JSON body.
type Param struct {
	Name  string
	In    string
	Field reflect.StructField
}

func paramsOf(request reflect.Type) (params []Param, hasJSON bool) {
	for _, field := range reflect.VisibleFields(request) {
		hasJSON = hasJSON || !field.Anonymous && field.Tag.Get("json") != "-"
		for _, in := range []string{InPath, InQuery, InHeader, InBody} {
			if name, ok := field.Tag.Lookup(in); ok {
				params = append(params, Param{name, in, field})
			}
		}
	}
	return params, hasJSON
}

// Value returns the parameter's member of a pointer to a request.
func (p Param) Value(request any) reflect.Value {
	return reflect.ValueOf(request).Elem().FieldByIndex(p.Field.Index)
}

// Set reads the parameter's text into a request. A list is separated by commas.
func (p Param) Set(request any, text string) error {
	if want := setValue(p.Value(request), text); want != "" {
		return Refuse(http.StatusUnprocessableEntity, CodeInvalid, "the parameter %s must be %s", p.Name, want)
	}
	return nil
}

// setValue returns what the text should have been, or "".
func setValue(v reflect.Value, text string) (want string) {
	if u, ok := v.Addr().Interface().(interface{ UnmarshalText([]byte) error }); ok {
		if err := u.UnmarshalText([]byte(text)); err != nil {
			return "well formed: " + err.Error()
		}
		return ""
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return setValue(v.Elem(), text)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 0, 0))
		for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
			element := reflect.New(v.Type().Elem()).Elem()
			if want := setValue(element, strings.TrimSpace(part)); want != "" {
				return want
			}
			v.Set(reflect.Append(v, element))
		}
	case reflect.Bool:
		b, err := strconv.ParseBool(text)
		if v.SetBool(b); err != nil {
			return "true or false"
		}
	case reflect.Int, reflect.Int64:
		n, err := strconv.ParseInt(text, 10, v.Type().Bits())
		if v.SetInt(n); err != nil {
			return "a whole number"
		}
	default:
		v.SetString(text)
		if values := Values[v.Type()]; values != nil && !slices.Contains(values, v.Interface()) {
			return fmt.Sprint("one of ", values)
		}
	}
	return ""
}

// Text returns what Set would read back, and whether the request has the parameter.
func (p Param) Text(request any) (string, bool) {
	v := p.Value(request)
	if v.IsZero() {
		return "", false
	}
	if v = reflect.Indirect(v); v.Kind() != reflect.Slice {
		return fmt.Sprint(v.Interface()), true
	}
	parts := make([]string, v.Len())
	for i := range parts {
		parts[i] = fmt.Sprint(v.Index(i).Interface())
	}
	return strings.Join(parts, ","), true
}
