package engine

import (
	"context"

	"countersign/evidence"
)

// Halted reports whether this process would refuse every agent's grant.
func (e *Engine) Halted(ctx context.Context) bool {
	state := e.ledger.View(ctx).Stream(evidence.PolicyStream).Policy
	return state == nil || state.Halted != nil || e.distrusted.Load() != nil
}
