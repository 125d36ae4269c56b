package engine

import (
	"context"

	"countersign/evidence"
	"countersign/verify"
)

// VerifyCase runs the offline verifier on a case's stored records. It applies no access rule.
func (e *Engine) VerifyCase(ctx context.Context, stream evidence.StreamID) (*verify.Report, error) {
	records, logKey, err := e.currentSnapshot(ctx, stream)
	if err != nil {
		return nil, err
	}
	return verify.Case(records, records.checkpoint, verify.Trust{LogKey: logKey}), ctx.Err()
}
