package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"countersign/evidence"
)

// A Row is a record as it is stored, unchecked.
type Row struct {
	Index    int64
	Stream   evidence.StreamID
	Position int64
	Kind     evidence.Kind
	Hashes   []byte
	Header   []byte
	Body     []byte
}

// Parse decodes the record, and checks that the row's columns agree with its header.
func (row Row) Parse() (*evidence.Record, error) {
	r, err := evidence.ParseRecord(row.Header, row.Body)
	if err != nil {
		return nil, fmt.Errorf("record %d: %w", row.Index, err)
	}
	if r.Index != row.Index || r.Stream != row.Stream || r.Position != row.Position || r.Kind != row.Kind {
		return nil, fmt.Errorf("record %d: it is not filed where its header says", row.Index)
	}
	return r, nil
}

// A page of rows ends at whichever of these comes first.
const (
	pageRows  = 512
	pageBytes = 8 << 20
)

var errPageFull = errors.New("page full")

func (s *Store) page(ctx context.Context, where string, args ...any) (page []Row, err error) {
	size := 0
	query := fmt.Sprintf("SELECT idx, stream, position, kind, hashes, header, body FROM records WHERE %s LIMIT %d",
		where, pageRows)
	err = s.each(ctx, query, args, func(rows *sql.Rows) error {
		if size > pageBytes {
			return errPageFull
		}
		var r Row
		err := rows.Scan(&r.Index, fixed(r.Stream[:]), &r.Position, &r.Kind, &r.Hashes, &r.Header, &r.Body)
		page, size = append(page, r), size+len(r.Body)
		return err
	})
	if size > pageBytes && errors.Is(err, errPageFull) {
		err = nil
	}
	return page, err
}

// scan visits rows a page at a time, so no connection is held during a visit.
// next gives the page that follows a row, or the first page for nil.
func scan(visit func(Row) error, next func(last *Row) ([]Row, error)) error {
	for last := (*Row)(nil); ; {
		page, err := next(last)
		if err != nil {
			return err
		}
		size := 0
		for i, row := range page {
			if err := visit(row); err != nil {
				return err
			}
			last, size = &page[i], size+len(row.Body)
		}
		if len(page) < pageRows && size <= pageBytes {
			return nil
		}
	}
}

// ScanStream visits a stream's records in order, from a position.
func (s *Store) ScanStream(ctx context.Context, stream evidence.StreamID, from int64, visit func(Row) error) error {
	return scan(visit, func(last *Row) ([]Row, error) {
		if last != nil {
			from = last.Position + 1
		}
		return s.page(ctx, "stream = ? AND position >= ? ORDER BY position", stream[:], from)
	})
}

// ScanLog visits the records with from <= index < to, in order.
func (s *Store) ScanLog(ctx context.Context, from, to int64, visit func(Row) error) error {
	return s.scanIndexes(ctx, "idx >= ? AND idx < ?", from, to, visit)
}

// ScanBesidesEvents is ScanLog without the events, which are most of the log.
func (s *Store) ScanBesidesEvents(ctx context.Context, from, to int64, visit func(Row) error) error {
	where := fmt.Sprintf("idx IN (SELECT idx FROM records WHERE kind <> 'event' "+
		"AND idx >= ? AND idx < ? ORDER BY idx LIMIT %d)", pageRows)
	return s.scanIndexes(ctx, where, from, to, visit)
}

func (s *Store) scanIndexes(ctx context.Context, where string, from, to int64, visit func(Row) error) error {
	return scan(visit, func(last *Row) ([]Row, error) {
		if last != nil {
			from = last.Index + 1
		}
		return s.page(ctx, where+" ORDER BY idx", from, to)
	})
}

// Row returns the record at a log index.
func (s *Store) Row(ctx context.Context, index int64) (Row, error) {
	return only(s.page(ctx, "idx = ?", index))
}

// RowAt returns the record at a position of a stream.
func (s *Store) RowAt(ctx context.Context, stream evidence.StreamID, position int64) (Row, error) {
	return only(s.page(ctx, "stream = ? AND position = ?", stream[:], position))
}

// ErrNoRecord means that the log has no such record.
var ErrNoRecord = errors.New("the log has no such record")

func only(page []Row, err error) (Row, error) {
	if err == nil && len(page) == 0 {
		err = ErrNoRecord
	}
	if err != nil {
		return Row{}, err
	}
	return page[0], nil
}

// Indexes returns the log indexes, below a tree size, of a stream's records.
func (s *Store) Indexes(ctx context.Context, stream evidence.StreamID, size int64) (indexes []int64, err error) {
	err = s.each(ctx, "SELECT idx FROM records WHERE stream = ? ORDER BY position",
		[]any{stream[:]}, func(rows *sql.Rows) error {
			var index int64
			err := rows.Scan(&index)
			if index < size {
				indexes = append(indexes, index)
			}
			return err
		})
	return indexes, err
}

// Growth is what some records added to a stream.
type Growth struct {
	Length        int64 // of the stream after them
	BesidesEvents bool
}

// StreamsIn returns the streams that have a record with from <= index < to.
func (s *Store) StreamsIn(ctx context.Context, from, to int64) (map[evidence.StreamID]Growth, error) {
	grown := map[evidence.StreamID]Growth{}
	const query = "SELECT stream, position, kind FROM records WHERE idx >= ? AND idx < ?"
	err := s.each(ctx, query, []any{from, to}, func(rows *sql.Rows) error {
		var r Row
		err := rows.Scan(fixed(r.Stream[:]), &r.Position, &r.Kind)
		before := grown[r.Stream]
		grown[r.Stream] = Growth{max(before.Length, r.Position+1), before.BesidesEvents || r.Kind != "event"}
		return err
	})
	return grown, err
}

func (s *Store) streams(ctx context.Context, query string, args ...any) (streams []evidence.StreamID, err error) {
	err = s.each(ctx, query, args, func(rows *sql.Rows) error {
		streams = append(streams, evidence.StreamID{})
		return rows.Scan(fixed(streams[len(streams)-1][:]))
	})
	return streams, err
}
