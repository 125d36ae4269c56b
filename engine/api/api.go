// Package api defines the operations of the REST API with their requests and
// replies. The server, the OpenAPI document, the MCP tools and the Go client
// are all made from it.
//
// A request's members come from the JSON body, unless a path, query, header or
// body tag says otherwise. The jsonschema tag describes a member.
package api

import (
	"io"
	"net/http"
	"reflect"
)

// A Spec describes one operation.
type Spec struct {
	Name    string
	Method  string
	Path    string
	Summary string
	Roles   []string // a key needs one of them
	Status  int      // of a success
	Request reflect.Type
	Reply   reflect.Type
	Params  []Param
	HasJSON bool // the request has a JSON body
}

// Writes reports whether the operation takes an idempotency key and replies with a proof.
func (s *Spec) Writes() bool { return s.Status == http.StatusCreated }

// An Operation is a Spec that knows its types.
type Operation[Request, Reply any] struct{ *Spec }

// Specs lists every operation.
var Specs []*Spec

// Query declares an operation that writes nothing.
func Query[Request, Reply any](name, method, path, summary string, roles ...string) Operation[Request, Reply] {
	spec := &Spec{
		Name: name, Method: method, Path: path, Summary: summary, Roles: roles, Status: http.StatusOK,
		Request: reflect.TypeFor[Request](), Reply: reflect.TypeFor[Reply](),
	}
	spec.Params, spec.HasJSON = paramsOf(spec.Request)
	Specs = append(Specs, spec)
	return Operation[Request, Reply]{spec}
}

// Write declares an operation whose reply embeds Written.
func Write[Request, Reply any](name, method, path, summary string, roles ...string) Operation[Request, Reply] {
	op := Query[Request, Reply](name, method, path, summary, roles...)
	op.Status = http.StatusCreated
	return op
}

// Written is part of the reply to every write.
type Written struct {
	Log *Log `json:"log,omitzero" jsonschema:"In the reply to a write: the proof that it is in the log."`
	// Replayed is set if an earlier request with this idempotency key did the work.
	Replayed bool `json:"-"`
	// Unchanged is set if the log already said what the request asked for.
	Unchanged bool `json:"-"`
}

// AsWritten gives the Written of any reply that embeds it.
func (w *Written) AsWritten() *Written { return w }

// Log proves a write's last record.
type Log struct {
	Index int64  `json:"index"`
	Entry []byte `json:"entry" jsonschema:"The record's header, in base64."`
	Proof string `json:"proof" jsonschema:"A C2SP tlog-proof of the entry."`
}

// ByID asks for one object.
type ByID struct {
	ID string `json:"-" path:"id"`
}

// A Page asks for part of a list.
type Page struct {
	Cursor string `json:"-" query:"cursor" jsonschema:"The next of the previous page."`
	Limit  int    `json:"-" query:"limit" jsonschema:"At most 500; 100 by default."`
}

// A List is one page of items.
type List[T any] struct {
	Items []T     `json:"items"`
	Next  *string `json:"next" jsonschema:"The cursor of the next page, or null after the last."`
}

// A File is a reply that is not JSON.
type File struct {
	MediaType string
	Name      string // to save it under
	// WriteTo streams the content. Call it once.
	WriteTo func(io.Writer) error
}

// The limits of requests. Past one, the request is refused with 413.
const (
	MaxBody             = 8 << 20
	MaxDocument         = 32 << 20
	MaxEventsPerRequest = 10_000
	MaxEventsPerRun     = 100_000
	MaxClaims           = 2_000
	MaxCitations        = 50     // of one claim
	MaxAnswers          = 100    // of one proposal
	MaxName             = 200    // bytes of a name or id that the caller chooses
	MaxNote             = 10_000 // bytes of a title, summary, question or reason
	MaxNames            = 200    // in one list, such as of readers
)
