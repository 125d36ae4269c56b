package evaluate

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	lru "github.com/hashicorp/golang-lru/v2"

	"countersign/evidence"
	"countersign/models"
	"countersign/models/entailment"
	"countersign/support"
)

// ModelName is the evaluator in the built-in model's assessments.
const ModelName = "entailment"

const (
	// modelThreshold is the least probability of entailment that is support. docs/support.md says how it was chosen.
	modelThreshold = 0.7
	// ruledOut is the probability of entailment below which a contradiction overrules the guard.
	ruledOut = 0.15
	// rememberedOpinions lets an answer reuse the work of its pre-check.
	rememberedOpinions = 1 << 14
)

// Model is the built-in entailment model, with the rules' veto. It comes into use when its files arrive in its
// folder, and is loaded for the first question. It is safe for concurrent use.
type Model struct {
	folder   models.Folder
	loaded   func() (*entailment.Model, error)
	turns    *turns
	opinions *lru.Cache[[sha256.Size]byte, support.Finding]
}

// A Question asks whether a claim follows from a premise.
type Question struct{ Claim, Premise string }

// NewModel returns the model that a folder has, or will have.
func NewModel(folder models.Folder) *Model {
	opinions, _ := lru.New[[sha256.Size]byte, support.Finding](rememberedOpinions) // it refuses only a size below 1
	load := func(f models.Folder) (*entailment.Model, error) { return entailment.Load(f, entailment.Adapter) }
	return &Model{folder, models.OnceArrived(folder, models.Entailment, load), newTurns(), opinions}
}

// Installed reports whether the model has been pulled. A nil Model never has.
func (m *Model) Installed() bool { return m != nil && m.folder.Has(models.Entailment) }

// AwaitInstalled waits until the model has been pulled. It returns false if ctx ends first.
func (m *Model) AwaitInstalled(ctx context.Context) bool {
	return m.folder.Await(ctx, models.Entailment)
}

// YieldTo makes the model leave the processor to a log that is under load.
func (m *Model) YieldTo(log Activity) { m.turns.log = log }

// Parallel is how many questions the model works on at once, at most.
func (m *Model) Parallel() int { return m.turns.cores }

func (*Model) Name() string    { return ModelName }
func (*Model) Version() string { return "2" }

func (*Model) Config() string {
	return fmt.Sprintf("weights=sha256:%s adapter=sha256:%x threshold=%v veto=guard/%s",
		models.EntailmentWeights.SHA256, entailment.AdapterDigest(), modelThreshold, support.GuardVersion)
}

func (m *Model) Assess(ctx context.Context, claim string, cited []support.Passage) (support.Finding, error) {
	return m.Decide(ctx, claim, support.Screen(claim, cited))
}

// Decide completes a screening with the model's opinion.
func (m *Model) Decide(ctx context.Context, claim string, s support.Screening) (support.Finding, error) {
	if s.Settled() {
		return s.Guard, nil
	}
	opinion, err := m.Ask(ctx, "", Question{claim, s.Premise})
	if err != nil {
		return unassessed, err
	}
	return s.Decide(opinion), nil
}

// Ask returns the model's own opinion, in the key's turn.
func (m *Model) Ask(ctx context.Context, key string, q Question) (support.Finding, error) {
	// With the key in it, a quick reply tells nobody what another key has asked.
	id := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", key, q.Claim, q.Premise))
	if opinion, known := m.opinions.Get(id); known {
		return opinion, nil
	}
	if err := ctx.Err(); err != nil {
		return unassessed, err
	}
	model, err := m.loaded()
	if err != nil {
		return unassessed, err
	}
	var p entailment.Probabilities
	err = m.turns.take(ctx, key, func() error {
		tokens, err := model.Encode(q.Premise, q.Claim)
		if err == nil {
			p, err = model.Judge(ctx, tokens)
		}
		return err
	})
	if errors.Is(err, entailment.ErrTooLong) {
		return citeLess, nil
	} else if err != nil {
		return unassessed, err
	}
	opinion := opinionOf(float64(p[entailment.Entailment]), float64(p[entailment.Contradiction]), modelThreshold)
	m.opinions.Add(id, opinion)
	return opinion, nil
}

// opinionOf turns an entailment model's probabilities into a verdict.
func opinionOf(entailment, contradiction, threshold float64) support.Finding {
	verdict := evidence.Incomplete
	switch {
	case entailment >= threshold:
		verdict = evidence.Supported
	case contradiction > 0.5:
		verdict = evidence.Contradicted
	case entailment < threshold/10:
		verdict = evidence.Unsupported
	}
	return support.Finding{Verdict: verdict, Unsure: entailment >= ruledOut, Reason: fmt.Sprintf(
		"the model gives %.0f%% that the claim follows from the citations and %.0f%% that they contradict it",
		100*entailment, 100*contradiction)}
}
