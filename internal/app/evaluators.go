package app

// EvaluatorConfig names the evaluators that judge claims.
type EvaluatorConfig struct{}
