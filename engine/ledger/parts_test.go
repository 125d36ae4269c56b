package ledger_test

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"countersign/engine/ledger"
	"countersign/engine/ledger/ledgertest"
	"countersign/engine/store"
	"countersign/engine/store/storetest"
	"countersign/evidence"
	"countersign/evidence/history"
)

func randomDocument(size int) store.Document {
	data := make([]byte, size)
	rand.Read(data)
	return store.Document{Source: evidence.NewStreamID(), Digest: evidence.OfDocument.Sum(data), Data: data}
}

func upload(tx *ledger.Tx, d store.Document) {
	tx.Append(d.Source, ledgertest.Host, &evidence.Version{Original: d.Digest, Text: d.Digest})
	tx.AddDocument(d)
}

func storedParts(t *testing.T, l *ledgertest.Log) int64 {
	return storetest.Exec(t, l.Location, "UPDATE document_parts SET number = number")
}

func scrub(t *testing.T, l *ledgertest.Log) {
	t.Helper()
	if err := l.Store.Scrub(t.Context(), l.Size()-1); err != nil {
		t.Fatal(err)
	}
}

func checkDocument(t *testing.T, l *ledgertest.Log, d store.Document) {
	t.Helper()
	if data, err := l.Store.Document(t.Context(), d.Source, d.Digest); err != nil || !bytes.Equal(data, d.Data) {
		t.Errorf("a document of %d bytes came back with %d: %v", len(d.Data), len(data), err)
	}
}

func TestADocumentInPartsIsReadWholeAndStoredOnce(t *testing.T) {
	for size, parts := range map[int]int64{store.PartBytes: 0, store.PartBytes + 1: 1, 3 * store.PartBytes: 2} {
		l, d := ledgertest.New(t), randomDocument(size)
		for range 2 {
			l.Must(func(tx *ledger.Tx) { upload(tx, d) })
			checkDocument(t, l.Replica(), d)
		}
		if got := storedParts(t, l); got != parts {
			t.Errorf("%d bytes are in %d parts", size, got)
		}
	}
}

func TestADocumentThatAnEarlierVersionStoredWholeGetsNoParts(t *testing.T) {
	l, d := ledgertest.New(t), randomDocument(store.PartBytes+1)
	storetest.Exec(t, l.Location, "INSERT INTO documents VALUES ($1, $2, $3)", d.Source[:], d.Digest[:], d.Data)
	l.Must(func(tx *ledger.Tx) { upload(tx, d) })
	checkDocument(t, l, d)
}

func TestAChangedPartIsNoticed(t *testing.T) {
	for _, edit := range []string{
		"DELETE FROM document_parts WHERE number = 2",
		"UPDATE document_parts SET number = 3 WHERE number = 1",
		"INSERT INTO document_parts SELECT stream, digest, 3, digest FROM documents",
		"DELETE FROM documents",
	} {
		l, d := ledgertest.New(t), randomDocument(2*store.PartBytes+1)
		l.Must(func(tx *ledger.Tx) { upload(tx, d) })
		storetest.Exec(t, l.Location, edit)
		if _, err := l.Store.Document(t.Context(), d.Source, d.Digest); err == nil || !strings.Contains(err.Error(), "altered") {
			t.Errorf("%s: got %v", edit, err)
		}
	}
}

// interrupted uploads a document whose first commit is refused, and calls between once its parts are stored.
func interrupted(t *testing.T, l *ledgertest.Log, d store.Document, between func() error) error {
	first := true
	_, err := l.Do(t.Context(), nil, func(tx *ledger.Tx) error {
		if upload(tx, d); !first {
			return between()
		}
		first = false
		tx.Require(d.Source, func(*history.Stream) bool { return false })
		return nil
	})
	return err
}

func TestPartsGoAheadAndAreDroppedIfTheCommandFails(t *testing.T) {
	l, errRefused := ledgertest.New(t), errors.New("refused")
	err := interrupted(t, l, randomDocument(3*store.PartBytes), func() error {
		if got := storedParts(t, l); got != 2 {
			t.Errorf("%d parts went ahead of the commit", got)
		}
		return errRefused
	})
	if left := storedParts(t, l); !errors.Is(err, errRefused) || left != 0 {
		t.Errorf("got %v, and %d parts are left", err, left)
	}
}

func TestDroppingLoosePartsHarmsNoUpload(t *testing.T) {
	l := ledgertest.New(t)
	loan := l.AddLoan("erased", 0)
	dropAll := func() {
		if err := l.Store.DropLooseParts(t.Context()); err != nil {
			t.Error(err)
		}
	}
	for kept, drop := range []func(){dropAll, func() { l.Erase(loan); scrub(t, l) }} {
		d := randomDocument(store.PartBytes + 1)
		err := interrupted(t, l, d, func() error {
			if drop(); storedParts(t, l) != int64(kept) {
				t.Error("a loose part is left, or a document has lost its own")
			}
			return nil
		})
		if checkDocument(t, l, d); err != nil {
			t.Error(err)
		}
	}
}

func TestNoPartOutlivesItsErasureOrArrivesAfterIt(t *testing.T) {
	l := ledgertest.New(t)
	d := randomDocument(store.PartBytes + 1)
	l.Must(func(tx *ledger.Tx) { upload(tx, d) })
	_, err := l.Do(t.Context(), nil, func(tx *ledger.Tx) error {
		if tx.Stream(d.Source).Erasure == nil {
			upload(tx, d)
			l.Append(d.Source, &evidence.Erasure{})
			if _, err := l.Store.Document(t.Context(), d.Source, d.Digest); err == nil {
				t.Error("the document can be read until the scrub")
			}
			scrub(t, l)
		} else if got := storedParts(t, l); got != 0 {
			t.Errorf("%d parts are stored", got)
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}

func TestAnErasureEndsAReadingThatIsUnderWay(t *testing.T) {
	l, d := ledgertest.New(t), randomDocument(2*store.PartBytes)
	l.Must(func(tx *ledger.Tx) { upload(tx, d) })
	var read bytes.Buffer
	err := l.Store.CopyDocument(t.Context(), d.Source, d.Digest, func(int) io.Writer {
		l.Append(d.Source, &evidence.Erasure{})
		return &read
	})
	if err == nil || read.Len() > store.PartBytes {
		t.Errorf("%d bytes were read: %v", read.Len(), err)
	}
}

func TestACopyMadeBeforeTheScrubHasNoErasedPart(t *testing.T) {
	l, erased, kept := ledgertest.New(t), randomDocument(3*store.PartBytes), randomDocument(store.PartBytes+1)
	l.Must(func(tx *ledger.Tx) { upload(tx, erased); upload(tx, kept) })
	l.Append(erased.Source, &evidence.Erasure{})
	location := filepath.Join(t.TempDir(), "copy.db")
	if err := l.Store.CopyTo(t.Context(), storetest.Open(t, location)); err != nil {
		t.Fatal(err)
	}
	if got := storetest.Exec(t, location, "UPDATE document_parts SET number = number"); got != 1 {
		t.Errorf("the copy has %d parts, and the document that is kept has 1", got)
	}
}

func TestARefusedUploadLeavesThePartsOfAnother(t *testing.T) {
	l := ledgertest.New(t)
	err := interrupted(t, l, randomDocument(3*store.PartBytes), func() error {
		refused := interrupted(t, l, randomDocument(2*store.PartBytes), func() error { return errors.New("refused") })
		if left := storedParts(t, l); refused == nil || left != 2 {
			t.Errorf("got %v, and %d parts are left", refused, left)
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}

func TestARetryThatGoesToAnotherSourceLeavesNoPartsAtTheFirst(t *testing.T) {
	l, d, first := ledgertest.New(t), randomDocument(2*store.PartBytes), true
	l.Must(func(tx *ledger.Tx) {
		d.Source = evidence.NewStreamID()
		if upload(tx, d); first {
			tx.Require(d.Source, func(*history.Stream) bool { return false })
		}
		first = false
	})
	if checkDocument(t, l, d); storedParts(t, l) != 1 {
		t.Error("a loose part is left")
	}
}
