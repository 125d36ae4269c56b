package evidence

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
)

// A Kind names the type of a record's content.
type Kind string

// Content is what a record says. Each type that has it is one Kind.
type Content interface{ Kind() Kind }

func (*Case) Kind() Kind          { return "case" }
func (*Document) Kind() Kind      { return "document" }
func (*Run) Kind() Kind           { return "run" }
func (*Event) Kind() Kind         { return "event" }
func (*Receipts) Kind() Kind      { return "receipts" }
func (*Assessments) Kind() Kind   { return "assessments" }
func (*Refusal) Kind() Kind       { return "refusal" }
func (*Rerun) Kind() Kind         { return "rerun" }
func (*Proposal) Kind() Kind      { return "proposal" }
func (*Decision) Kind() Kind      { return "decision" }
func (*Question) Kind() Kind      { return "question" }
func (*End) Kind() Kind           { return "end" }
func (*Grant) Kind() Kind         { return "grant" }
func (*Result) Kind() Kind        { return "result" }
func (*Hold) Kind() Kind          { return "hold" }
func (*Export) Kind() Kind        { return "export" }
func (*Erasure) Kind() Kind       { return "erasure" }
func (*Version) Kind() Kind       { return "version" }
func (*Access) Kind() Kind        { return "access" }
func (*Key) Kind() Kind           { return "key" }
func (*Person) Kind() Kind        { return "person" }
func (*Passkey) Kind() Kind       { return "passkey" }
func (*Activation) Kind() Kind    { return "activation" }
func (*Role) Kind() Kind          { return "role" }
func (*Revocation) Kind() Kind    { return "revocation" }
func (*Reinstatement) Kind() Kind { return "reinstatement" }
func (*Policy) Kind() Kind        { return "policy" }
func (*Halt) Kind() Kind          { return "halt" }
func (*Resumption) Kind() Kind    { return "resumption" }
func (*LogKey) Kind() Kind        { return "logkey" }
func (*Invitation) Kind() Kind    { return "invitation" }
func (*Labels) Kind() Kind        { return "labels" }
func (*Sample) Kind() Kind        { return "sample" }
func (*Note) Kind() Kind          { return "note" }
func (*Settlement) Kind() Kind    { return "settlement" }
func (*Assignment) Kind() Kind    { return "assignment" }
func (*Escalation) Kind() Kind    { return "escalation" }
func (*Outcome) Kind() Kind       { return "outcome" }
func (*SpotCheck) Kind() Kind     { return "spotcheck" }

// contentTypes lists every kind, under the format that introduced it. To add
// one, give its type a Kind method and list it here. Tests then name whatever
// else it lacks: its fold in package history, its rule in package verify, and its
// rows in docs/format.md and in the second verifier.
var contentTypes = byKind(map[int][]Content{
	1: {
		new(Case), new(Document), new(Run), new(Event), new(Receipts), new(Assessments),
		new(Refusal), new(Rerun), new(Proposal), new(Decision), new(Question), new(End),
		new(Grant), new(Result), new(Hold), new(Export), new(Erasure), new(Version),
		new(Access), new(Key), new(Person), new(Passkey), new(Activation), new(Role),
		new(Revocation), new(Reinstatement), new(Policy), new(Halt), new(Resumption), new(LogKey),
		new(Invitation), new(Labels), new(Sample),
	},
	2: {new(Note), new(Settlement), new(Assignment), new(Escalation), new(Outcome), new(SpotCheck)},
})

// A contentType is how to decode one kind.
type contentType struct {
	of    reflect.Type
	since int
	later [FormatVersion + 1]memberFinder // by format; nil if it has all the members
}

func byKind(byFormat map[int][]Content) map[Kind]*contentType {
	types := map[Kind]*contentType{}
	for since, contents := range byFormat {
		for _, content := range contents {
			t := &contentType{of: reflect.TypeOf(content).Elem(), since: since}
			for format := since; format < FormatVersion; format++ {
				t.later[format] = laterMembers(reflect.TypeOf(content), format)
			}
			types[content.Kind()] = t
		}
	}
	return types
}

// Kinds lists every kind, sorted.
func Kinds() []Kind { return slices.Sorted(maps.Keys(contentTypes)) }

// Empty returns a new, zero content of a kind that Kinds lists.
func (k Kind) Empty() Content { return reflect.New(contentTypes[k].of).Interface().(Content) }

// parse decodes a content of this kind, and refuses what its format does not have.
func (k Kind) parse(raw []byte, format int) (Content, error) {
	t, known := contentTypes[k]
	switch {
	case !known:
		return nil, fmt.Errorf("unknown kind %q: a later version of Countersign may read it", k)
	case format < t.since:
		return nil, fmt.Errorf("format %d has no kind %q", format, k)
	}
	content := k.Empty()
	if err := Decode(raw, content); err != nil {
		return nil, fmt.Errorf("unreadable %s: %w", k, err)
	}
	if find := t.later[format]; find != nil {
		if name := find(reflect.ValueOf(content)); name != "" {
			return nil, fmt.Errorf("unreadable %s: format %d has no member %s", k, format, name)
		}
	}
	return content, nil
}
