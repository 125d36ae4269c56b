package lender

import (
	"context"
	"strings"
	"time"

	"countersign/engine/api"
	"countersign/evidence"
)

// bookingTime is long enough for a person to see the grant before its result.
const bookingTime = 1500 * time.Millisecond

// Book stands in for the core banking system. Its reference comes from the
// grant's id, so the same grant could never book two loans.
func Book(ctx context.Context, grant *api.Grant) (evidence.JSON, error) {
	select {
	case <-time.After(bookingTime):
	case <-ctx.Done():
		return "", ctx.Err()
	}
	reference := strings.ToUpper(grant.ID[len(grant.ID)-8:])
	if grant.Action == "loan.decline" {
		return evidence.JSON(`{"notice":"AA-` + reference + `"}`), nil
	}
	return evidence.JSON(`{"account":"LN-` + reference + `"}`), nil
}
