package attack

import (
	"slices"

	"countersign/evidence"
	"countersign/verify/forge"
)

// The weak baselines are verifiers of systems with no joint receipt. Each also has a signed trace,
// which the attacker has signed again, so it is the verifier's log check and catches nothing more.

// CitationHolds is the first baseline: the quote is that span of that version of that document.
func (s *Scene) CitationHolds() bool {
	citation, number := s.citation(), 0
	for _, version := range forge.All[*evidence.Version](s.Bundle) {
		if version.Stream != citation.Source.Stream {
			continue
		}
		if number++; number == citation.Source.Version {
			words, inRange := citation.Span.Of(string(s.Documents[version.Is.Text]))
			return inRange && words == citation.Quote
		}
	}
	return false
}

// RunIDs says which run id a citation would carry in the second baseline, by the execution digest
// that its receipt carries here. Where the attacker rebuilt the digest, they would have rebuilt the id.
type RunIDs map[evidence.Digest]evidence.ID

// Add notes an untouched scene's run.
func (ids RunIDs) Add(s *Scene) { ids[s.receipt.Execution] = s.run.ID }

// Joins is what the second baseline adds: the citation names the trace's run, which read the cited version.
func (ids RunIDs) Joins(s *Scene) bool {
	id, issued := ids[s.receipt.Execution]
	return (!issued || id == s.run.ID) && slices.ContainsFunc(s.events, func(e forge.Found[*evidence.Event]) bool {
		return e.Is.Source != nil && *e.Is.Source == *s.citation().Source
	})
}
