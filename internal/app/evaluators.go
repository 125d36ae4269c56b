package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"countersign/engine"
	"countersign/engine/evaluate"
	"countersign/internal/workers/assessor"
	"countersign/models"
)

// EvaluatorConfig names models to judge claims in place of the built-in one.
type EvaluatorConfig struct {
	Evaluators struct {
		NLI   evaluate.Config `yaml:"nli"`
		Judge evaluate.Config `yaml:"judge"`
		// RequireGuard keeps the guard's verdict beside the models', and not only its veto.
		RequireGuard bool `yaml:"require_guard"`
	} `yaml:"evaluators"`
}

// Assessor returns the evaluator that flags name, whose settings they override. With no name it is the one
// that a service has by default.
func (c *Config) Assessor(flags evaluate.Config) (evaluate.Evaluator, error) {
	builtIn := evaluate.NewModel(c.Models)
	switch named := flags.Name == evaluate.ModelName; {
	case (named || flags.Name == "") && flags != evaluate.Config{Name: flags.Name}:
		return nil, errors.New("the built-in evaluators have no settings: name nli or judge to use another model")
	case (named || flags.Name == "") && builtIn.Installed():
		return builtIn, nil
	case named:
		return nil, models.ErrNotPulled
	}
	s := c.evaluator(flags.Name)
	s.URL, s.Model = cmp.Or(flags.URL, s.URL), cmp.Or(flags.Model, s.Model)
	s.Threshold, s.Timeout = cmp.Or(flags.Threshold, s.Threshold), cmp.Or(flags.Timeout, s.Timeout)
	return evaluate.New(s)
}

// evaluator returns the settings of the evaluator with that name.
func (c *EvaluatorConfig) evaluator(name string) evaluate.Config {
	settings := map[string]evaluate.Config{"nli": c.Evaluators.NLI, "judge": c.Evaluators.Judge}[name]
	settings.Name = name
	return settings
}

func (c *EvaluatorConfig) models() (models []evaluate.Evaluator, err error) {
	for _, name := range []string{"nli", "judge"} {
		settings := c.evaluator(name)
		if settings == (evaluate.Config{Name: name}) {
			continue
		}
		model, err := evaluate.New(settings)
		if err != nil {
			return nil, fmt.Errorf("evaluators.%s: %w", name, err)
		}
		models = append(models, model)
	}
	return models, nil
}

func awaitModels(c *Config, options *engine.Options) error {
	models, err := c.models()
	for _, model := range models {
		options.Awaited = append(options.Awaited, model.Name())
	}
	if len(models) == 0 {
		options.Model = evaluate.NewModel(c.Models)
	}
	options.GuardAdvises = !c.Evaluators.RequireGuard
	return err
}

func startAssessors(s *Service) error {
	models, err := s.Config.models()
	for _, model := range models {
		s.Go(func(ctx context.Context) { assessor.Run(ctx, s.Engine, model) })
	}
	if model := s.Engine.Core.Options().Model; model != nil {
		model.YieldTo(s.Engine.Core.Ledger.Activity)
		s.Go(func(ctx context.Context) { assessor.RunOnceInstalled(ctx, s.Engine, model) })
	}
	return err
}
