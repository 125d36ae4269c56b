package store

import (
	"fmt"
	"reflect"
	"strings"
)

// arguments turns each argument into an int64, a string or bytes, which both
// databases take alike. It changes its argument.
func arguments(args []any) []any {
	for i, arg := range args {
		switch value := arg.(type) {
		case nil, int64, []byte:
		case string:
			if clean := text(value); clean != value {
				args[i] = clean
			}
		case bool:
			args[i] = number(value)
		default:
			args[i] = plain(reflect.ValueOf(arg))
		}
	}
	return args
}

func plain(v reflect.Value) any {
	switch {
	case v.CanInt():
		return v.Int()
	case v.Kind() == reflect.String:
		return text(v.String())
	case v.Kind() == reflect.Array:
		data := make([]byte, v.Len())
		reflect.Copy(reflect.ValueOf(data), v)
		return data
	}
	return v.Interface()
}

// text replaces what PostgreSQL refuses in a text column, and SQLite cuts short.
// The log itself is bytes, and keeps everything.
func text(s string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(s, "\x00", "\uFFFD"), "\uFFFD")
}

func number(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// present keeps empty bytes from being stored as NULL.
func present(data []byte) []byte {
	if data == nil {
		return []byte{}
	}
	return data
}

// fixed scans bytes into an array.
type fixed []byte

func (f fixed) Scan(value any) error {
	data, ok := value.([]byte)
	if !ok || len(data) != len(f) {
		return fmt.Errorf("a stored id or digest does not have %d bytes", len(f))
	}
	copy(f, data)
	return nil
}
