package verify

import (
	"errors"
	"fmt"

	"countersign/evidence"
	"countersign/evidence/history"
)

// checkRun checks the records that make up runs.
func (v *verifier) checkRun(c *history.Case, r *evidence.Record) {
	switch content := r.Content.(type) {
	case *evidence.Labels:
		v.check(Oracle, r, func() error { return errors.New("labels never belong with a case") })
	case *evidence.Document:
		v.guard(Source, r, func() error { return v.checkHeld(content.Source, content.Version) })
	case *evidence.Run:
		manifest, err := content.ParseManifest()
		v.manifests[content.ID] = runRules{manifest.Withholds(), manifest.Deterministic}
		v.check(Oracle, r, func() error { return errors.Join(err, withheld(v.manifests[content.ID], content.Request)) })
		if !content.RerunOf.IsZero() {
			v.check(Rerun, r, func() error { return checkOriginal(c.Run(content.RerunOf)) })
		}
	case *evidence.Event:
		if run := c.Run(content.Run); run != nil {
			v.check(Oracle, r, func() error { return v.checkWithheld(content) })
			if content.Source != nil && content.Error == "" {
				v.guard(Source, r, func() error { return v.checkHeld(content.Source.Stream, content.Source.Version) })
				source := v.world.Stream(content.Source.Stream).Source
				v.denied[r.Index] = !source.VisibleFrom(c.Stream) || !source.Access.Allows(run.Agent())
			}
		}
	case *evidence.Receipts:
		v.checkReceipts(c, r, content)
	case *evidence.Rerun:
		v.check(Rerun, r, func() error { return v.checkOutcome(c, content) })
	}
}

// checkHeld keeps a document of the case from being left out of its bundle.
func (v *verifier) checkHeld(source evidence.StreamID, version int) error {
	if v.world.Stream(source).Source.Version(version) == nil {
		return fmt.Errorf("version %d of the source %s is missing", version, source)
	}
	return nil
}

// runRules is what a run's manifest asks of it.
type runRules struct {
	withheld      evidence.Withheld
	deterministic bool
}

func withheld(m runRules, values ...evidence.JSON) error {
	if field, found := m.withheld.In(values...); found {
		return fmt.Errorf("the run holds the field %q, which is a label or is withheld", field)
	}
	return nil
}

func (v *verifier) checkWithheld(e *evidence.Event) error {
	manifest := v.manifests[e.Run]
	if e.Source != nil && e.Error == "" {
		version := v.world.Stream(e.Source.Stream).Source.Version(e.Source.Version)
		if version != nil && version.MediaType == "application/json" {
			text, _ := v.documents.read(version.Text) // a missing text fails the source check
			return withheld(manifest, evidence.JSON(text))
		}
	}
	return withheld(manifest, e.Args, e.Output)
}

func checkOriginal(original *history.Run) error {
	if original == nil || !original.Closed || original.IsRerun() {
		return errors.New("it repeats no finished run of this case")
	}
	return nil
}

func (v *verifier) checkOutcome(c *history.Case, recorded *evidence.Rerun) error {
	rerun := c.Run(recorded.Run)
	original := c.Run(rerun.RerunOf)
	outcome, err := history.Compare(original, rerun, v.event)
	switch {
	case err != nil:
		return err
	case rerun.Outcome != nil || *outcome != *recorded:
		return errors.New("the recorded outcome is not what comparing the two runs gives")
	case !outcome.Match && v.manifests[original.ID].deterministic:
		return fmt.Errorf("the run is declared deterministic, and its rerun differs at event %d", outcome.Event)
	}
	return nil
}

// checkRunsComplete finds records that should have followed others and did not.
func (v *verifier) checkRunsComplete(c *history.Case) {
	for _, a := range c.Answers {
		if len(a.Receipts) != len(a.Claims) {
			v.report.fail(Claim, "record %d: the answer has %d claims and %d receipts", a.Index, len(a.Claims), len(a.Receipts))
		}
	}
	for _, run := range c.Runs {
		if run.IsRerun() && run.Closed && run.Outcome == nil {
			v.report.fail(Rerun, "record %d: the rerun finished, and has no outcome", run.Index)
		}
	}
}
