package store

import (
	"context"
	"math/bits"
	"strings"
)

// A RowList gives the records at some log indexes, and reads a page ahead for a
// caller who goes through them in order. It is for one goroutine.
type RowList struct {
	ctx     context.Context
	store   *Store
	indexes []int64
	next    int   // after the last one that was read in order
	ahead   []Row // from next on
}

// RowsAt takes the indexes in ascending order.
func (s *Store) RowsAt(ctx context.Context, indexes []int64) *RowList {
	return &RowList{ctx: ctx, store: s, indexes: indexes}
}

// Row returns the record at the ith index.
func (l *RowList) Row(i int) (row Row, err error) {
	if i != l.next {
		return l.store.Row(l.ctx, l.indexes[i])
	}
	if l.next++; len(l.ahead) == 0 {
		where, args := among(l.indexes[i:min(i+maxAmong, len(l.indexes))])
		page, err := l.store.page(l.ctx, where+" ORDER BY idx", args...)
		if err != nil {
			return row, err
		}
		l.ahead = page
	}
	if len(l.ahead) == 0 || l.ahead[0].Index != l.indexes[i] {
		return row, ErrNoRecord
	}
	row, l.ahead = l.ahead[0], l.ahead[1:]
	return row, nil
}

const maxAmong = 64

// among selects some log indexes. It pads them to a power of two, so that few
// statements need preparing.
func among(indexes []int64) (where string, args []any) {
	args = make([]any, 1<<bits.Len(uint(len(indexes)-1)))
	for i := range args {
		args[i] = indexes[min(i, len(indexes)-1)]
	}
	return "idx IN (?" + strings.Repeat(",?", len(args)-1) + ")", args
}
