package align

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Doubt is one kind of reason not to accept a claim.
type Doubt struct {
	Name   string
	Reason string // {1} and {2} stand for the words at issue
	// Floor is the least weight that training may give it in lending text. At Limit, it alone
	// refuses a claim. Below zero, it is a reassurance and counts once.
	Floor int
	// Always holds it to its floor in other text too.
	Always bool
}

// Limit is the total weight of doubt at which a claim is refused.
const Limit = 100

// Doubts lists every doubt.
var Doubts []Doubt

// MaxDoubts is the room for kinds of doubt.
const MaxDoubts = 64

func kind(name string, floor int, reason string) int {
	Doubts = append(Doubts, Doubt{Name: name, Reason: reason, Floor: floor})
	return len(Doubts) - 1
}

// decisive declares a doubt that alone refuses a claim, in any text.
func decisive(name, reason string) int {
	k := kind(name, Limit, reason)
	Doubts[k].Always = true
	return k
}

var (
	tooLong      = decisive("too-long", "a sentence of the claim is too long to check: make it several claims")
	notEnglish   = decisive("not-english", "the guard reads only English: use a model evaluator or a person for this text")
	nothingFound = decisive("nothing-found", "the citation does not speak of what the claim says")

	missingAmount   = decisive("missing-amount", "the citation does not give {1}")
	missingDate     = kind("missing-date", Limit, "the citation does not give the date {1}")
	missingDuration = kind("missing-duration", Limit, "the citation does not give {1}")
	missingCount    = kind("missing-count", 50, "the citation does not give the number {1}")
	derivedFigure   = kind("derived-figure", 0, "{1} is worked out, not cited")
	unlabelled      = kind("unlabelled", 10, "the citation does not tie {1} to {2}")
	betterRival     = kind("better-rival", 60, "the claim's words fit {2} in the citation better than {1}")
	splitLabel      = kind("split-label", 30, "some of the claim's words belong to {2} in the citation, not to {1}")
	otherField      = kind("other-field", 10, "the citation gives {1} as {2}")
	ambiguousBound  = kind("ambiguous-bound", 50, "the citation also gives {2}, which is not {1}")
	droppedBound    = kind("dropped-bound", Limit, "the citation says only {1}")
	assumedPeriod   = kind("assumed-period", 10, "the citation does not say {1}")

	droppedQualifier = kind("dropped-qualifier", Limit, "the citation qualifies {2} with {1}, which the claim leaves out")
	droppedHedge     = kind("dropped-hedge", Limit, "the citation says {1}; the claim states it as fact")
	droppedFuture    = kind("dropped-future", 50, "the citation says {1}; the claim states it as fact")

	missingDenial = decisive("missing-denial", "the citation does not rule this out: {1}")
	narrowDenial  = kind("narrow-denial", 10, "the citation's denial covers only {1}")
	mixedPolarity = kind("mixed-polarity", 60, "against the claim's {1}, the citation also says {2}")
	strayNegation = kind("stray-negation", 60, "the citation says {1}; the claim leaves out the negation")

	reversedParties = kind("reversed-parties", Limit, "{1} is on the other side in the citation: {2}")
	otherParty      = kind("other-party", Limit, "the citation names someone else as {1}: {2}")
	otherName       = decisive("other-name", "the citation says {2}; the claim says {1}")
	otherValue      = kind("other-value", 0, "for {1}, the citation says {2}")
	missingName     = kind("missing-name", Limit, "the citation does not mention {1}")
	partialName     = kind("partial-name", 0, "the citation does not mention {1}")

	replacedWord    = kind("replaced-word", 60, "the citation says {2}; the claim says {1}")
	substituted     = kind("substituted", 0, "the citation says {2}; the claim says {1}")
	missingKey      = kind("missing-key", Limit, "the citation does not say {1}")
	missingField    = kind("missing-field", 50, "the citation does not mention {1}")
	missingWord     = kind("missing-word", 20, "the citation does not mention {1}")
	missingUnlisted = kind("missing-unlisted", 20, "the citation does not mention {1}")
	missingLight    = kind("missing-light", 0, "the citation does not mention {1}")
	missingShare    = kind("missing-share", 0, "much of the claim is not in the citation, such as {1}")
	missingPhrase   = kind("missing-phrase", 0, "the citation does not mention {1}")
	missingEnd      = kind("missing-end", 0, "the citation does not mention {1}")
	missingClause   = kind("missing-clause", 30, "the citation does not cover this part: {1}")
	looseKey        = kind("loose-key", 10, "the citation has only a related word for {1}")
	looseWord       = kind("loose-word", 0, "the citation has only a related word for {1}")

	scattered   = kind("scattered", 0, "the citation says {1} of something else")
	reordered   = kind("reordered", 0, "the citation does not link {1} and {2} as the claim does")
	farApart    = kind("far-apart", 0, "the citation does not link {1} and {2}")
	interrupted = kind("interrupted", 0, "the citation does not link {1} and {2} as the claim does")

	figureFound = kind("figure-found", -30, "")
	boundMet    = kind("bound-met", -30, "")
	denialFound = kind("denial-found", -30, "")
)

// Result is what a comparison found.
type Result struct {
	Conflict string // what the evidence says against the claim, if anything
	Definite bool   // the conflict leaves no room for another reading
	OnTopic  bool   // the evidence speaks of something in the claim
	Lending  bool   // the text belongs to a loan file, so the lending weights apply
	Counts   [MaxDoubts]int

	words [MaxDoubts][2]string // at issue in the first instance of each doubt
}

func (r *Result) doubt(kind int, first, second string) {
	if r.Counts[kind]++; r.Counts[kind] == 1 {
		r.words[kind] = [2]string{first, second}
	}
}

func (r *Result) note(kind int) { r.Counts[kind] = 1 }

func (r *Result) conflict(definite bool, format string, args ...any) {
	if r.Conflict == "" || definite && !r.Definite {
		r.Conflict, r.Definite = fmt.Sprintf(format, args...), definite
	}
}

//go:embed weights.txt
var weightsFile string

// weights holds each doubt's weight in lending text and in other text. They are whole numbers, so
// that every machine reaches the same verdict.
var weights = sync.OnceValues(func() (lending, other []int) {
	lending, other = make([]int, len(Doubts)), make([]int, len(Doubts))
	for line := range strings.Lines(weightsFile) {
		fields := strings.Fields(line)
		if kind := slices.IndexFunc(Doubts, func(d Doubt) bool { return d.Name == fields[0] }); kind >= 0 {
			lending[kind], _ = strconv.Atoi(fields[1]) // a test holds each weight to its floor
			other[kind], _ = strconv.Atoi(fields[2])
		}
	}
	return lending, other
})

// Weigh returns the weightiest doubt, and whether the doubts are enough to refuse a claim.
func Weigh(counts *[MaxDoubts]int, weights []int) (heaviest int, refused bool) {
	total, most := 0, 0
	for kind, weight := range weights {
		if total += weight * counts[kind]; counts[kind] > 0 && weight > most {
			heaviest, most = kind, weight
		}
	}
	return heaviest, total >= Limit || most >= Limit // no reassurance outweighs a decisive doubt
}

// Refusal returns the weightiest doubt, in words, or "" if the doubts are too slight to refuse the claim.
func (r *Result) Refusal() string {
	chosen, other := weights()
	if !r.Lending {
		chosen = other
	}
	heaviest, refused := Weigh(&r.Counts, chosen)
	if !refused {
		return ""
	}
	first, second := fmt.Sprintf("%.100q", r.words[heaviest][0]), fmt.Sprintf("%.100q", r.words[heaviest][1])
	return strings.NewReplacer("{1}", first, "{2}", second).Replace(Doubts[heaviest].Reason)
}
