package rerun

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"

	"countersign/engine/api"
	"countersign/evidence"
	"countersign/evidence/exactjson"
	"countersign/evidence/visible"
)

// maxShown bounds each event that a report shows, in characters.
const maxShown = 600

// A Report is a closed rerun beside its original.
type Report struct {
	Original, Rerun *api.Run
	Exit            error // how the agent ended, which has no bearing on the outcome
}

func (r *Report) String() string {
	var text strings.Builder
	if at := r.Rerun.Outcome.Event; at == nil {
		fmt.Fprintf(&text, "match: rerun %s repeats all %d events\n", r.Rerun.ID, len(r.Rerun.Events))
	} else {
		was, is := shown(r.Original, *at), shown(r.Rerun, *at)
		fmt.Fprintf(&text, "differs: rerun %s, at event %d\n  original: %s\n  rerun:    %s\n", r.Rerun.ID, *at, was, is)
		if was == is {
			text.WriteString("  They differ in their claims, or past what is shown. The console has both in full.\n")
		}
	}
	note := func(what string, was, is evidence.JSON) {
		if !exactjson.Equal(string(was), string(is)) {
			fmt.Fprintf(&text, "The rerun's %s is not the original's.\n", what)
		}
	}
	note("request", r.Original.Request, r.Rerun.Request)
	note("manifest", r.Original.Manifest, r.Rerun.Manifest)
	if r.Exit != nil {
		fmt.Fprintf(&text, "The agent ended with: %v\n", r.Exit)
	}
	return text.String()
}

// shown gives an event without the members that do not count in the comparison.
func shown(run *api.Run, number int) string {
	if number >= len(run.Events) {
		return "no such event: the run had ended"
	}
	event := run.Events[number].Event
	event.Call, event.Tokens = "", 0
	text, _ := json.Marshal(event) // it was decoded from JSON
	return fmt.Sprintf("%.*s", maxShown, visible.Line(string(text)))
}
