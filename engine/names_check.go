package engine

import (
	"context"
	"errors"

	"countersign/engine/ledger"
	"countersign/engine/store"
)

// CheckNaming fails unless the stored naming secret is the one that the log began
// with. Under another, a case's name would lead to a second stream.
func CheckNaming(ctx context.Context, s *store.Store) error {
	secret, err := s.NamingSecret(ctx)
	if err != nil {
		return err
	}
	first, err := ledger.Load(ctx, s, (&Engine{secret: secret}).KeyStream("admin"))
	if err == nil && first.Key == nil {
		return errors.New("the naming secret does not lead to the log's first API key")
	}
	return err
}
