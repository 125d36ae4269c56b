package evidence

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Time is microseconds since 1970 in UTC.
type Time int64

// TimeOf converts from the standard type.
func TimeOf(t time.Time) Time { return Time(t.UnixMicro()) }

// UTC converts to the standard type.
func (t Time) UTC() time.Time { return time.UnixMicro(int64(t)).UTC() }

// AddSeconds returns the time that many seconds later.
func (t Time) AddSeconds(seconds int64) Time { return t + Time(seconds*1e6) }

func (t Time) String() string { return t.UTC().Format(time.RFC3339Nano) }

// MarshalText gives the time in RFC 3339.
func (t Time) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads an RFC 3339 time.
func (t *Time) UnmarshalText(text []byte) error {
	parsed, err := time.Parse(time.RFC3339Nano, string(text))
	*t = TimeOf(parsed)
	return err
}

// JSON is a caller's JSON value, kept as text so that no digit changes. It is
// a text string in a record and the value itself in JSON. Empty means absent.
type JSON string

// MarshalJSON returns the value itself.
func (j JSON) MarshalJSON() ([]byte, error) {
	if j == "" {
		return []byte("null"), nil
	}
	return []byte(j), nil
}

// UnmarshalJSON keeps the value as it was written.
func (j *JSON) UnmarshalJSON(value []byte) error {
	*j = JSON(value)
	return nil
}

// IsObject reports whether the value is a JSON object.
func (j JSON) IsObject() bool { return j != "" && j[0] == '{' }

// Text is what a citation quotes from and a page shows: the characters of a
// JSON string, and the JSON text of any other value.
func (j JSON) Text() string {
	if text, err := jsontext.AppendUnquote(nil, string(j)); err == nil {
		return string(text)
	}
	return string(j)
}

// A Span is a half-open range of UTF-8 bytes.
type Span struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// Of returns the span's part of text, if it is not empty and is in range.
func (s Span) Of(text string) (string, bool) {
	if s.Start < 0 || s.Start >= s.End || s.End > len(text) {
		return "", false
	}
	return text[s.Start:s.End], true
}
