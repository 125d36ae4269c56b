// Package parallel spreads the work on a user's file over several cores.
package parallel

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"

	"golang.org/x/sync/errgroup"
)

// Each calls do for each index below count, up to limit at a time, until one fails. A panic becomes an error,
// because on a goroutine of its own it would end the service.
func Each(ctx context.Context, count, limit int, do func(ctx context.Context, index int) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	for index := 0; index < count && running.Err() == nil; index++ {
		group.Go(func() (err error) {
			defer func() {
				if failure := recover(); failure != nil {
					err = fmt.Errorf("panic: %v\n%s", failure, debug.Stack())
				}
			}()
			return do(running, index)
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}
