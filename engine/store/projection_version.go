package store

import "context"

// projectionVersion goes up with each change to what the projections hold for the same log, such as a new column
// or another way to fold a word. A store of another version has its projections rebuilt when it is opened.
const projectionVersion = 4

// ProjectionsAreCurrent reports whether this version of the code made the projections.
func (s *Store) ProjectionsAreCurrent(ctx context.Context) (bool, error) {
	return s.row(ctx, "SELECT 1 FROM projection_version WHERE version = ?", []any{projectionVersion}, new(int))
}

// MarkProjectionsCurrent records that they are, once all of them have been rebuilt.
func (s *Store) MarkProjectionsCurrent(ctx context.Context) error {
	return s.Write(ctx, func(tx *Tx) error {
		return tx.exec(
			"INSERT INTO projection_version VALUES (1, ?) ON CONFLICT (id) DO UPDATE SET version = excluded.version",
			projectionVersion)
	})
}
