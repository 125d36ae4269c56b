package pdf

import (
	"context"

	"countersign/models/cores"
)

// AtOnce is how many instances one caller needs to keep the cores busy.
var AtOnce = min(max(cores.Count, 2), 4)

// slots bounds the instances that run at once. Jobs take their turns in order, so a large file does not hold up a
// small one. One slot is beyond any caller's share, since a job on an intricate drawing can take a minute.
var slots = make(chan struct{}, AtOnce+1)

// A Share waits until one caller is running fewer than AtOnce instances.
type Share func(context.Context) (release func(), err error)

type shareKey struct{}

// WithShare returns a context in which every instance counts against a share.
func WithShare(ctx context.Context, share Share) context.Context {
	return context.WithValue(ctx, shareKey{}, share)
}

func takeSlot(ctx context.Context) (release func(), err error) {
	releaseShare := func() {}
	if share, ok := ctx.Value(shareKey{}).(Share); ok {
		if releaseShare, err = share(ctx); err != nil {
			return nil, err
		}
	}
	select {
	case slots <- struct{}{}:
		return func() { <-slots; releaseShare() }, nil
	case <-ctx.Done():
		releaseShare()
		return nil, ctx.Err()
	}
}
