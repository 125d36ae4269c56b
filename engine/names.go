package engine

import "countersign/evidence"

// Names become stream ids under the store's secret. So a name finds its stream
// with no index that could be wrong, and an id says nothing about the name.
const (
	ofName    evidence.Purpose = "countersign/1 name"
	ofRequest evidence.Purpose = "countersign/1 request"
)

func (e *Engine) named(parts ...string) evidence.StreamID {
	digest := ofName.Sum(e.secret, evidence.Encode(parts))
	return evidence.StreamID(digest[:len(evidence.StreamID{})])
}

// CaseStream returns the stream of the case with that name.
func (e *Engine) CaseStream(name string) evidence.StreamID { return e.named("case", name) }

// SourceStream returns the stream of the source with that id.
func (e *Engine) SourceStream(name string) evidence.StreamID { return e.named("source", name) }

// KeyStream returns the stream of the API key with that name.
func (e *Engine) KeyStream(name string) evidence.StreamID { return e.named("key", name) }

// PersonStream returns the stream of a provider's subject.
func (e *Engine) PersonStream(issuer, subject string) evidence.StreamID {
	return e.named("person", issuer, subject)
}

func (e *Engine) labelStream(run evidence.ID) evidence.StreamID {
	return e.named("labels", run.String())
}
