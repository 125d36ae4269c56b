package engine

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"countersign/evidence"
)

const (
	scrubEvery = 5 * time.Second
	// maxScrubPause bounds the backoff after failures. An attempt may copy the whole database.
	maxScrubPause = time.Hour
)

// FinishErasure clears the remnants of a committed erasure from memory and from the database's
// files. If it fails, FinishErasures retries later.
func (e *Core) FinishErasure(ctx context.Context, index int64) (finished bool) {
	e.texts.Clear()
	err := e.store.Scrub(ctx, index)
	if err != nil && ctx.Err() == nil {
		slog.Warn("an erased case may still be in the database's own files; trying again", "error", err)
	}
	return err == nil
}

// FinishErasures finishes, until ctx ends, each erasure that a crash, a large database or a long
// read, such as a backup, left unfinished. First it drops what a crash left of uploads.
func (e *Core) FinishErasures(ctx context.Context) {
	if err := e.store.DropLooseParts(ctx); err != nil && ctx.Err() == nil {
		slog.Warn("parts of unfinished uploads stay until the next start or erasure", "error", err)
	}
	for checked, pause := int64(0), scrubEvery; ; {
		if size := e.ledger.Size(); size > checked {
			done, cursorErr := e.store.ScrubbedBelow(ctx)
			index, found, err := e.store.FindKind(ctx, max(checked, done), size, (*evidence.Erasure)(nil).Kind())
			if errors.Join(cursorErr, err) == nil && (!found || e.FinishErasure(ctx, index)) {
				checked, pause = size, scrubEvery
			} else {
				pause = min(2*pause, maxScrubPause)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}
