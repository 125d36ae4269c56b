package evidence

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

var contentTypes = byKind(
	empty[Case], empty[Document], empty[Run], empty[Event], empty[Receipts], empty[Assessments],
	empty[Refusal], empty[Rerun], empty[Proposal], empty[Decision], empty[Question], empty[End],
	empty[Grant], empty[Result], empty[Hold], empty[Export], empty[Erasure], empty[Version],
	empty[Access], empty[Key], empty[Person], empty[Passkey], empty[Activation], empty[Role],
	empty[Revocation], empty[Reinstatement], empty[Policy], empty[Halt], empty[Resumption], empty[LogKey],
	empty[Invitation], empty[Labels], empty[Sample],
)

func empty[T any]() Content { return any(new(T)).(Content) }

func byKind(constructors ...func() Content) map[Kind]func() Content {
	types := make(map[Kind]func() Content)
	for _, construct := range constructors {
		types[construct().Kind()] = construct
	}
	return types
}
