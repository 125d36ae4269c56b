package store

import "context"

// scrubCursor is the log index below which no erasure has left anything in the database's files.
const scrubCursor = "scrubbed"

// Scrub clears the database's files of what the erasure at a log index removed, and of what every
// other erasure so far did. Writes go on meanwhile. After a failure or a crash, call it again.
func (s *Store) Scrub(ctx context.Context, erasure int64) error {
	select {
	case s.scrubbing <- struct{}{}:
		defer func() { <-s.scrubbing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	return s.dialect.scrub(ctx, s, erasure)
}

// ScrubbedBelow returns the log index below which every erasure has been scrubbed.
func (s *Store) ScrubbedBelow(ctx context.Context) (int64, error) {
	index, _, err := s.Cursor(ctx, scrubCursor)
	return index, err
}

// scrubOnce runs a dialect's scrub, unless an earlier one covered the erasure.
func (s *Store) scrubOnce(ctx context.Context, erasure int64, scrub func(context.Context) error) error {
	if done, err := s.ScrubbedBelow(ctx); err != nil || erasure < done {
		return err
	}
	head, err := s.Head(ctx)
	if err != nil {
		return err
	}
	// All of them go: an upload that was cut short may be the applicant's too, and no record says so.
	if err := s.DropLooseParts(ctx); err != nil {
		return err
	}
	if err := scrub(ctx); err != nil {
		return err
	}
	return s.AdvanceCursor(ctx, scrubCursor, head.Size)
}

// erasableTables lists the tables from which an erasure removes something.
func erasableTables() []string {
	return append(projectionTables(), "records", "documents", "document_parts")
}

// KeepsOwnLog reports whether the database has a write-ahead log that Scrub cannot reach.
func (s *Store) KeepsOwnLog() bool { return s.dialect == &postgresDialect }
