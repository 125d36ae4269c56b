package ledger

import (
	"iter"

	"countersign/evidence"
)

// Drafts yields what the Tx has appended so far.
func (tx *Tx) Drafts() iter.Seq[*evidence.Draft] {
	return func(yield func(*evidence.Draft) bool) {
		for _, a := range tx.appends {
			if !yield(a.draft) {
				return
			}
		}
	}
}
