package console

import (
	"slices"
	"strconv"

	"countersign/engine"
	"countersign/engine/api"
	"countersign/engine/ledger"
	"countersign/evidence"
	"countersign/evidence/history"
)

// A reading is the view from which one page is made. It is a review.Reader.
type reading struct {
	*ledger.View
	engine *engine.Engine
}

func (c *Console) reading(view *ledger.View) *reading { return &reading{view, c.engine} }

func (w *reading) Text(source evidence.StreamID, version int) (string, error) {
	text, err := w.engine.Text(w.View, evidence.SourceVersion{Stream: source, Version: version})
	if err != nil {
		return "", err
	}
	return text.String(), nil
}

func (c *Console) readRun(v *visit) (*reading, *history.Case, *history.Run, error) {
	view, in, run, err := c.engine.ReadRun(v.ctx, v.caller, v.path("id"))
	return c.reading(view), in, run, err
}

// A sourceReading is a version of a source, reached through a case.
type sourceReading struct {
	*reading
	in      *history.Case
	source  *history.Source
	version int
}

// readSource admits what the case's bundle would hold, to whoever sees the case.
func (c *Console) readSource(v *visit) (*sourceReading, error) {
	view, stream, err := c.engine.ReadCase(v.ctx, v.caller, v.path("case"))
	if err != nil {
		return nil, err
	}
	id, _ := evidence.ParseStreamID(v.path("source")) // what cannot be read is not found
	number, _ := strconv.Atoi(v.path("version"))
	source := view.Stream(id).Source
	version := source.Version(number)
	if version == nil || stream.Case == nil || version.Case != stream.ID && !reaches(view, stream.Case, id, version) {
		return nil, api.NotFound("source", v.path("source"))
	}
	return &sourceReading{c.reading(view), stream.Case, source, number}, view.Err()
}

// reaches reports whether a run of the case read that version of a shared source.
func reaches(view *ledger.View, in *history.Case, source evidence.StreamID, version *evidence.Version) bool {
	return version.Case.IsZero() && slices.ContainsFunc(in.Runs, func(run *history.Run) bool {
		return run.Latest(func(s *history.Step) bool {
			return s.Source != nil && !s.Failed && s.Source.Stream == source && view.Stream(source).Source.Version(s.Source.Version) == version
		}) != nil
	})
}
