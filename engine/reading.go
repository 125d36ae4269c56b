package engine

import (
	"context"
	"sync/atomic"

	"countersign/documents/layout"
	"countersign/documents/pdf"
	"countersign/engine/fair"
)

// A Reading parses one document. Its ocr is nil if there is none.
type Reading func(ctx context.Context, ocr layout.Recognizer) error

// ReadInTurn runs read in the caller's share of the readers. A file that turns out to need OCR, which takes a hundred
// times as long, starts again among the scans, so that the caller's other files do not wait for it.
func ReadInTurn(ctx context.Context, e *Core, c Caller, ocr layout.Recognizer, read Reading) error {
	ctx = pdf.WithShare(ctx, func(ctx context.Context) (func(), error) {
		return e.pools.sandboxes.Acquire(ctx, c.Account(), 1)
	})
	within := func(ctx context.Context, pool *fair.Pool, ocr layout.Recognizer) error {
		release, err := pool.Acquire(ctx, c.Account(), 1)
		if err != nil {
			return AsProblem(err)
		}
		defer release()
		return read(ctx, ocr)
	}
	if ocr == nil {
		return within(ctx, e.pools.readers, nil)
	}
	var isScan atomic.Bool
	untilOCR, stop := context.WithCancel(ctx)
	defer stop()
	err := within(untilOCR, e.pools.readers, func(context.Context, layout.Drawing) (layout.Page, error) {
		isScan.Store(true)
		stop()
		return layout.Page{}, context.Canceled
	})
	if !isScan.Load() {
		return err
	}
	return within(ctx, e.pools.scans, func(ctx context.Context, draw layout.Drawing) (layout.Page, error) {
		release, err := e.pools.pages.Acquire(ctx, c.Account(), 1)
		if err != nil {
			return layout.Page{}, err
		}
		defer release()
		return ocr(ctx, draw)
	})
}
