package verify

import (
	"fmt"
	"strings"
)

// A Tally counts bundles by their verdict.
type Tally map[Verdict]int

// Total is the number of bundles.
func (t Tally) Total() int { return t[Verified] + t[Failed] + t[Untrusted] }

// Worst is the verdict of all the bundles together. Having none is a failure.
func (t Tally) Worst() Verdict {
	switch {
	case t[Failed] > 0 || t.Total() == 0:
		return Failed
	case t[Untrusted] > 0:
		return Untrusted
	}
	return Verified
}

func (t Tally) String() string {
	if t.Total() == 1 {
		return "1 bundle: " + string(t.Worst())
	}
	var counts []string
	for _, verdict := range []Verdict{Verified, Failed, Untrusted} {
		if t[verdict] > 0 {
			counts = append(counts, fmt.Sprint(t[verdict], " ", verdict))
		}
	}
	return fmt.Sprintf("%d bundles: %s", t.Total(), strings.Join(counts, ", "))
}
