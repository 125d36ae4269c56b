package ledger

import (
	"context"

	"countersign/engine/store"
)

// storeParts sends the parts of a Tx's large documents through the writer one at a time, so that other writes pass
// between them, and little is left for the commit. Each is stored only if all that the Tx read still holds, so none
// arrives after its case was erased.
func (l *Ledger) storeParts(e *execution, tx *Tx) error {
	for _, d := range tx.documents {
		for _, part := range d.Parts() {
			e.looseParts = true
			ahead := &Tx{View: tx.View, before: tx.before, part: &part}
			if _, err := l.submit(&job{ctx: e.ctx, tx: ahead, done: make(chan struct{})}); err != nil {
				return err
			}
		}
	}
	return nil
}

// dropLooseParts clears up after a command whose documents were not committed in the end.
func (l *Ledger) dropLooseParts(e *execution) {
	if e.looseParts {
		_ = l.store.Write(context.WithoutCancel(e.ctx), (*store.Tx).DropLooseParts) // else the next start or erasure will
	}
}
