package attack

import (
	"countersign/evidence"
	"countersign/verify"
	"countersign/verify/forge"
)

// Targeted has the paper's attack on each of P1 to P7, in order. The one on P6 needs a bundle with a rerun.
var Targeted = []Attack{
	anotherClaim.named("claim"),
	anotherQuote.named("source"),
	reorder.named("event"),
	leak.named("oracle"),
	{"bundle", verify.Replay, forge.Joint, func(v, d *Scene) bool { return set(&v.receipt.Joint, d.receipt.Joint) }},
	{"rerun", verify.Rerun, 0, func(v, d *Scene) bool {
		for _, e := range forge.All[*evidence.Event](v.Bundle) {
			if e.Is.Run == forge.Last[*evidence.Rerun](v.Bundle).Is.Run && e.Is.Type == evidence.MessageEvent {
				return set(&e.Is.Text, d.event(firstMessage).Text)
			}
		}
		return false
	}},
	supersededVersion.named("version"),
}

// Mutations are the paper's nine kinds of structural mutation.
var Mutations = []Attack{
	{"hash", verify.Source, forge.Sources, func(v, d *Scene) bool { return set(&v.citation().Text, d.citation().Text) }},
	{"offset", verify.Source, 0, func(v, _ *Scene) bool {
		span := v.citation().Span
		return set(&v.citation().Span, evidence.Span{Start: span.Start + 1, End: span.End + 1})
	}},
	anotherQuote.named("quote"),
	supersededVersion.named("document version"),
	anotherSpan.named("span"),
	reorder,
	{"retrieval failure", verify.Trace, 0, func(v, _ *Scene) bool {
		v.beforeAnswer(v.events[citedRead].Copy()) // a later read keeps the document in its bundle
		return set(&v.event(citedRead).Error, "timeout")
	}},
	{"missing evidence", verify.Source, 0, func(v, _ *Scene) bool {
		delete(v.Documents, v.citation().Text)
		return true
	}},
	leak,
}

var (
	reorder = Attack{"event reorder", verify.Trace, forge.Execution, func(v, _ *Scene) bool {
		v.Remove(v.events[firstMessage].Record)
		v.Insert(v.events[otherRead].Record, v.events[firstMessage].Record)
		return true
	}}
	leak = Attack{"oracle field", verify.Oracle, 0, func(v, _ *Scene) bool {
		return set(&v.event(result).Output, `{"gold_answer":"yes","hits":`+v.event(result).Output+`}`)
	}}
)

func (a Attack) named(name string) Attack {
	a.Name = name
	return a
}
