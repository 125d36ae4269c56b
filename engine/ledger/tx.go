package ledger

import (
	"bytes"
	"math"
	"slices"

	"countersign/engine/store"
	"countersign/evidence"
	"countersign/evidence/history"
)

// A Tx is one attempt at a command. Its records are written only if every
// stream that it has read is still at the same revision.
type Tx struct {
	*View
	appends    []appended
	own        map[evidence.StreamID]*ownState
	conditions []condition
	documents  []store.Document
	part       *store.Part // in place of all of the above: see storeParts
	before     evidence.Time
	existing   *int64
}

type appended struct {
	draft  *evidence.Draft
	relies []evidence.StreamID
}

type condition struct {
	stream evidence.StreamID
	holds  func(*history.Stream) bool
}

// ownState is a stream's state after the first `applied` of this Tx's appends.
type ownState struct {
	*history.Stream
	applied int
}

// provisional is the placeholder log index of a Tx's first record, until the writer assigns the
// real one.
const provisional = math.MaxInt64 / 2

// Stream returns the state of a stream, including this Tx's own records. Their log indexes and
// header digests are provisional, and must not be copied into a record.
func (tx *Tx) Stream(id evidence.StreamID) *history.Stream {
	if len(tx.appends) == 0 {
		return tx.View.Stream(id)
	}
	own := tx.own[id]
	if own == nil {
		own = &ownState{Stream: tx.View.Stream(id)}
		tx.own[id] = own
	}
	for cloned := false; own.applied < len(tx.appends); own.applied++ {
		if draft := tx.appends[own.applied].draft; draft.Stream == id {
			if !cloned {
				own.Stream, cloned = own.Clone(), true
			}
			if err := own.Apply(draft.Seal(provisional+int64(own.applied), tx.Now, own.Head, nil)); err != nil {
				tx.err = err
			}
		}
	}
	return own.Stream
}

// Event returns the event at a log index, which may be a provisional one.
func (tx *Tx) Event(index int64) (*evidence.Event, error) {
	if index >= provisional {
		return tx.appends[index-provisional].draft.Content.(*evidence.Event), nil
	}
	return tx.View.Event(index)
}

// Append adds a record to a stream. The record will commit to the heads of the streams that it
// relies on, which include its actor's.
func (tx *Tx) Append(
	stream evidence.StreamID, by evidence.Actor, content evidence.Content, relies ...evidence.StreamID,
) *evidence.Draft {
	tx.View.Stream(stream)
	a := appended{draft: evidence.NewDraft(stream, by, content)}
	named := map[evidence.StreamID]bool{stream: true, {}: true}
	for _, id := range slices.Concat([]evidence.StreamID{by.Stream}, relies) {
		if !named[id] {
			tx.View.Stream(id)
			named[id], a.relies = true, append(a.relies, id)
		}
	}
	tx.appends = append(tx.appends, a)
	return a.draft
}

// AddDocument stores a document along with the records.
func (tx *Tx) AddDocument(d store.Document) { tx.documents = append(tx.documents, d) }

// Require adds a precondition on state that a stream's revision does not cover, such as its runs.
// The writer tests it before applying this Tx's records.
func (tx *Tx) Require(stream evidence.StreamID, holds func(*history.Stream) bool) {
	tx.conditions = append(tx.conditions, condition{stream, holds})
}

// Before adds the precondition that the records' log time is earlier than t.
func (tx *Tx) Before(t evidence.Time) { tx.before = min(tx.before, t) }

// Unchanged makes the command a no-op, whose result is the existing record at index.
func (tx *Tx) Unchanged(index int64) { tx.existing = &index }

// rotates reports whether the Tx changes the key that signs checkpoints.
func (tx *Tx) rotates() bool {
	return slices.ContainsFunc(tx.appends, func(a appended) bool {
		_, ok := a.draft.Content.(*evidence.LogKey)
		return ok
	})
}

// streams returns the streams that the Tx appends to, sorted.
func (tx *Tx) streams() (streams []evidence.StreamID) {
	for _, a := range tx.appends {
		streams = append(streams, a.draft.Stream)
	}
	slices.SortFunc(streams, func(a, b evidence.StreamID) int { return bytes.Compare(a[:], b[:]) })
	return slices.Compact(streams)
}

// size estimates the bytes that the writer will store.
func (tx *Tx) size() (size int) {
	const headerAndHashes = 300
	for _, a := range tx.appends {
		size += headerAndHashes + len(a.draft.Encoded())
	}
	for _, d := range tx.documents {
		size += len(d.Data)
	}
	if tx.part != nil {
		size += len(tx.part.Data)
	}
	return size
}
