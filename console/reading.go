package console

import (
	"cmp"
	"strconv"

	"countersign/console/review"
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

// readSource admits whoever sees a case to its own sources, and to the shared ones that it read.
func (c *Console) readSource(v *visit) (*sourceReading, error) {
	view, stream, err := c.engine.ReadCase(v.ctx, v.caller, v.path("case"))
	if err != nil {
		return nil, err
	}
	number, _ := strconv.Atoi(v.path("version")) // what cannot be read is not found
	if in := stream.Case; in != nil {
		for _, d := range review.Documents(view, in, in.Runs) {
			if d.Stream.String() == v.path("source") && d.Version(number) != nil {
				return &sourceReading{c.reading(view), in, d.Source, number}, view.Err()
			}
		}
	}
	return nil, cmp.Or[error](view.Err(), api.NotFound("source", v.path("source")))
}
