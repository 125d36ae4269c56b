package engine

import (
	"context"
	"errors"
	"sync/atomic"

	"countersign/documents"
	"countersign/documents/layout"
	"countersign/documents/pdf"
	"countersign/engine/fair"
)

// A Reading parses one document with the reader that it is given.
type Reading func(context.Context, documents.Reader) error

var errBulky = errors.New("the file is too bulky for an ordinary reader")

// ReadInTurn runs read in the caller's share of the readers. A file that turns out to be bulky, or to need OCR, takes a
// hundred times as long. It starts again among its like, so that ordinary files do not wait for it. ocr may be nil.
func ReadInTurn(ctx context.Context, e *Core, c Caller, ocr layout.Recognizer, read Reading) error {
	turnIn := func(pool *fair.Pool) func(context.Context) (func(), error) {
		return func(ctx context.Context) (func(), error) { return pool.Acquire(ctx, c.Account(), 1) }
	}
	ctx = pdf.WithShare(ctx, turnIn(e.pools.sandboxes))
	within := func(ctx context.Context, pool *fair.Pool, reader documents.Reader) error {
		release, err := turnIn(pool)(ctx)
		if err != nil {
			return AsProblem(err)
		}
		defer release()
		return read(ctx, reader)
	}
	var isScan atomic.Bool
	untilOCR, stop := context.WithCancel(ctx)
	defer stop()
	first := documents.Reader{AwaitBulk: func(context.Context) (func(), error) { return nil, errBulky }}
	if ocr != nil {
		first.OCR = func(context.Context, layout.Drawing) (layout.Page, error) {
			isScan.Store(true)
			stop()
			return layout.Page{}, context.Canceled
		}
	}
	err := within(untilOCR, e.pools.readers, first)
	if errors.Is(err, errBulky) {
		err = within(untilOCR, e.pools.bulkyFiles, documents.Reader{OCR: first.OCR, AwaitBulk: turnIn(e.pools.bulk)})
	}
	if !isScan.Load() {
		return err
	}
	recognize := func(ctx context.Context, draw layout.Drawing) (layout.Page, error) {
		release, err := turnIn(e.pools.pages)(ctx)
		if err != nil {
			return layout.Page{}, err
		}
		defer release()
		return ocr(ctx, draw)
	}
	// An email can hold both a scan and a bulky file.
	return within(ctx, e.pools.scans, documents.Reader{OCR: recognize, AwaitBulk: turnIn(e.pools.bulk)})
}
