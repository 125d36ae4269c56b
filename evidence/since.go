package evidence

import (
	"reflect"
	"strconv"
)

// A memberFinder returns the name of a member that is set in a value, or "".
type memberFinder func(reflect.Value) string

// laterMembers returns a finder for the members of a type, at any depth, that a
// format does not have: those tagged `since:"N"` with a greater N. It returns
// nil if the type has none, so most records pay nothing for the check.
//
// Without it, a forger could label a record with an old format, whose rules
// never look at the new member, while a report still shows what the member says.
func laterMembers(t reflect.Type, format int) memberFinder {
	switch t.Kind() {
	case reflect.Pointer:
		if find := laterMembers(t.Elem(), format); find != nil {
			return func(v reflect.Value) string {
				if v.IsNil() {
					return ""
				}
				return find(v.Elem())
			}
		}
	case reflect.Slice, reflect.Array: // Decode admits no map
		if find := laterMembers(t.Elem(), format); find != nil {
			return func(v reflect.Value) string {
				for i := range v.Len() {
					if name := find(v.Index(i)); name != "" {
						return name
					}
				}
				return ""
			}
		}
	case reflect.Struct:
		var find memberFinder
		for field := range t.Fields() {
			find = orField(find, field, format)
		}
		return find
	}
	return nil
}

// orField extends a struct's finder, which may be nil, to one more field.
func orField(others memberFinder, field reflect.StructField, format int) memberFinder {
	var find memberFinder
	if since, _ := strconv.Atoi(field.Tag.Get("since")); since > format {
		find = func(v reflect.Value) string {
			if v.IsZero() {
				return ""
			}
			return field.Name
		}
	} else if find = laterMembers(field.Type, format); find == nil {
		return others
	}
	return func(v reflect.Value) string {
		if name := find(v.Field(field.Index[0])); name != "" || others == nil {
			return name
		}
		return others(v)
	}
}
