package ledger

import (
	"context"
	"slices"

	"countersign/engine/store"
)

// storeParts sends the parts of a Tx's large documents through the writer one at a time, so that other writes pass
// between them, and little is left for the commit. Each is stored only if all that the Tx read still holds, so none
// arrives after its case was erased.
func (l *Ledger) storeParts(e *execution, tx *Tx) error {
	for _, d := range tx.documents {
		for _, part := range d.Parts() {
			if !slices.ContainsFunc(e.loose, d.Is) {
				e.loose = append(e.loose, d)
			}
			ahead := &Tx{View: tx.View, before: tx.before, part: &part}
			if _, err := l.submit(&job{ctx: e.ctx, tx: ahead, done: make(chan struct{})}); err != nil {
				return err
			}
		}
	}
	return nil
}

// committed notes that the parts of a Tx's documents are no longer loose.
func (e *execution) committed(tx *Tx) {
	for _, d := range tx.documents {
		e.loose = slices.DeleteFunc(e.loose, d.Is)
	}
}

// dropLooseParts clears up the documents that a command did not commit in the end. It leaves other commands' parts,
// whose commits would have to store them again, all at once.
func (l *Ledger) dropLooseParts(e *execution) {
	for _, d := range e.loose {
		drop := func(tx *store.Tx) error { return tx.DropLoosePartsOf(d) }
		_ = l.store.Write(context.WithoutCancel(e.ctx), drop) // else the next start or erasure will
	}
}
