package pdf

import (
	"bytes"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"countersign/documents/build"
	"countersign/documents/layout"
	"countersign/evidence/document"
)

func TestUnreadablePDFs(t *testing.T) {
	statement := fixture(t, "statement")
	for _, c := range []struct {
		data         []byte
		code, detail string
	}{
		{fixture(t, "encrypted"), build.CodeEncrypted, "qpdf --decrypt"},
		{statement[:len(statement)-200], build.CodeDamaged, "end is missing"},
		{[]byte("%PDF-1.7\nnonsense\n%%EOF"), build.CodeDamaged, "cannot be opened"},
		{buildPDF(maxPages+1, stream("", ""), ""), build.CodeTooLarge, "1001 pages"},
	} {
		wantRefusal(t, Read(t.Context(), c.data, nil, new(build.Builder)), c.code, c.detail)
	}
}

// endlessPDF has forms that each draw the next ten times: 10¹² in all.
func endlessPDF() []byte {
	var forms []string
	for i := range 12 {
		entries := fmt.Sprintf("/Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</X %d 0 R>>>>", 6+i)
		forms = append(forms, stream(entries, strings.Repeat("/X Do ", 10)))
	}
	return buildPDF(1, stream("", "/X Do"), "/Resources<</XObject<</X 5 0 R>>>>", forms...)
}

func TestEndlessPDFIsStopped(t *testing.T) {
	for range cap(slots) + 1 { // so that a leaked slot would block
		hasty := &file{data: endlessPDF(), limit: 20 * time.Millisecond}
		wantRefusal(t, hasty.readBatch(t.Context(), 0, make(chan int, 1)).err, build.CodeTooLarge, "took more than")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if err := Read(ctx, endlessPDF(), nil, new(build.Builder)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestALongScanIsNotRefusedForTheTimeThatDrawingItTakes(t *testing.T) {
	const pages = 8
	data := buildPDF(pages, stream("", "9 9 m 20 40 40 40 50 9 c f"), "")
	drawn := 0
	f := &file{data: data, limit: timeLimit}
	f.ocr = func(_ context.Context, draw layout.Drawing) (layout.Page, error) {
		_, err := draw()
		f.spent.Add(int64(drawingTime * 9 / 10))
		drawn++
		return layout.Page{}, err
	}
	f.spent.Store(int64(timeLimit - 2*drawingTime))
	for index := range pages {
		if err := f.recognise(t.Context(), index, []layout.Page{{Unread: true}}); err != nil || drawn != index+1 {
			t.Fatalf("page %d: %v", index, err)
		}
	}
}

func TestABugFailsOneFileAndNotTheService(t *testing.T) {
	f := &file{data: fixture(t, "statement"), limit: timeLimit}
	err := f.run(t.Context(), func(*reader) error { panic("a bug") })
	if _, blamesFile := errors.AsType[*build.Error](err); err == nil || blamesFile {
		t.Errorf("got %v", err)
	}
}

func TestMemoryBombIsStopped(t *testing.T) {
	var packed bytes.Buffer
	writer, _ := zlib.NewWriterLevel(&packed, zlib.BestSpeed)
	blank := bytes.Repeat([]byte(" "), 1<<20)
	for range memoryLimit/len(blank) + 1 {
		_, _ = writer.Write(blank)
	}
	_ = writer.Close()
	err := Read(t.Context(), buildPDF(1, stream("/Filter/FlateDecode", packed.String()), ""), nil, new(build.Builder))
	wantRefusal(t, err, build.CodeDamaged, "memory")
}

func FuzzPageContent(f *testing.F) {
	f.Add(show(20, 300, "a b") + show(90, 300, "1") + "BT /F 0 Tf 0 1 -1 0 9 9 Tm [(c) -900 (\\001)] TJ ET")
	f.Add(show(20, 300, "Q?") + "80 299 9 9 re S 1 g 0 0 50 400 re f 0 g" + show(95, 300, "Yes No") +
		"0 303 m 200 303 l S")
	f.Fuzz(func(t *testing.T, content string) {
		var b build.Builder
		err := Read(t.Context(), buildPDF(1, stream("", content), ""), nil, &b)
		if _, refused := errors.AsType[*build.Error](err); refused {
			return
		}
		text, s := b.Finish()
		if _, bad := document.Decode(s.Encode(), len(text)); err != nil || bad != nil || !utf8.ValidString(text) ||
			len(s.Pages) != 1 {
			t.Fatalf("got %q, %v, %v", text, err, bad)
		}
	})
}
