package engine_test

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"countersign/documents"
	"countersign/documents/layout"
	"countersign/documents/pdf"
	"countersign/engine"
	"countersign/evidence"
	. "countersign/internal/testing/apptest"
	"countersign/models/cores"
)

func keyNamed(name string) engine.Caller {
	return engine.Caller{Actor: evidence.Actor{Kind: evidence.ByKey, Name: name}}
}

// flood has one key read many files at once, until the test ends. None may finish before that.
func flood(t *testing.T, e *engine.Core, ocr layout.Recognizer, read engine.Reading) {
	var reading sync.WaitGroup
	t.Cleanup(reading.Wait)
	for range 4 * cores.Count {
		reading.Go(func() {
			if err := engine.ReadInTurn(t.Context(), e, keyNamed("busy"), ocr, read); !errors.Is(err, context.Canceled) {
				t.Errorf("a file of the flood ended with %v", err)
			}
		})
	}
}

func TestAKeysScansDoNotHoldUpItsOtherFiles(t *testing.T) {
	core, begun := Start(t, Policy).Engine.Core, make(chan struct{}, 4*cores.Count)
	endless := func(ctx context.Context, _ layout.Drawing) (layout.Page, error) {
		begun <- struct{}{}
		<-ctx.Done()
		return layout.Page{}, ctx.Err()
	}
	flood(t, core, endless, func(ctx context.Context, with documents.Reader) error { return Err(with.OCR(ctx, nil)) })
	for range layout.PagesAtOnce {
		<-begun
	}
	Check(t, engine.ReadInTurn(t.Context(), core, keyNamed("busy"), endless,
		func(context.Context, documents.Reader) error { return nil }))
}

// wideWorkbook is tiny, and has a value in the last column of each row.
func wideWorkbook(t *testing.T) []byte {
	book := excelize.NewFile()
	sheet := Must(book.NewStreamWriter("Sheet1"))(t)
	for row := 1; row <= 20; row++ {
		Check(t, sheet.SetRow(fmt.Sprint("XFD", row), []any{row}))
	}
	Check(t, sheet.Flush())
	return Must(book.WriteToBuffer())(t).Bytes()
}

var bulkyRows = strings.Repeat("2026-03-01,Rent,950.00\n", 100_000)

func readingOf(mediaType string, data []byte) engine.Reading {
	return func(ctx context.Context, with documents.Reader) error { return Err(with.Read(ctx, mediaType, data)) }
}

func TestBulkyFilesAreReadOneAtATimeAndHoldUpNoOthers(t *testing.T) {
	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	Must(Must(archive.Create("word/document.xml"))(t).Write(make([]byte, 3<<20)))(t)
	Check(t, archive.Close())
	for mediaType, data := range map[string][]byte{
		documents.CSV: []byte(bulkyRows), documents.DOCX: zipped.Bytes(), documents.XLSX: wideWorkbook(t),
		documents.HTML:  []byte("<table>" + strings.Repeat("<tr><td colspan=200>Rent<td colspan=200>950", 1000)),
		documents.Email: []byte("From: a@example.com\nContent-Type: text/csv\n\n" + bulkyRows),
	} {
		t.Run(mediaType, func(t *testing.T) {
			core, begun := Start(t, Policy).Engine.Core, make(chan struct{}, 4*cores.Count)
			endless := func(ctx context.Context, with documents.Reader) error {
				await := with.AwaitBulk
				with.AwaitBulk = func(ctx context.Context) (func(), error) {
					release, err := await(ctx)
					if err != nil {
						return nil, err
					}
					defer release()
					begun <- struct{}{}
					<-ctx.Done()
					return nil, ctx.Err()
				}
				return Err(with.Read(ctx, mediaType, data))
			}
			flood(t, core, nil, endless)
			<-begun
			waiting, stop := context.WithTimeout(t.Context(), 300*time.Millisecond)
			defer stop()
			if err := engine.ReadInTurn(waiting, core, keyNamed("other"), nil, endless); err == nil || len(begun) > 0 {
				t.Errorf("a second bulky file was read: %v", err)
			}
			Check(t, engine.ReadInTurn(t.Context(), core, keyNamed("busy"), nil,
				readingOf(documents.CSV, []byte(bulkyRows[:2300]))))
		})
	}
}

func TestAnEmailsSlowPDFHoldsUpNoBulkyFile(t *testing.T) {
	core, begun := Start(t, Policy).Engine.Core, make(chan struct{}, 1)
	email := fmt.Appendf(nil, "From: a@example.com\nContent-Type: multipart/mixed; boundary=B\n\n--B\n"+
		"Content-Type: text/csv\n\n%s\n--B\nContent-Type: application/pdf\n\n%s\n--B--\n", bulkyRows, drawingPDF(0))
	flood(t, core, nil, func(ctx context.Context, with documents.Reader) error {
		return readingOf(documents.Email, email)(pdf.WithShare(ctx, func(ctx context.Context) (func(), error) {
			begun <- struct{}{}
			<-ctx.Done()
			return nil, ctx.Err()
		}), with)
	})
	<-begun
	Check(t, engine.ReadInTurn(t.Context(), core, keyNamed("other"), nil, readingOf(documents.CSV, []byte(bulkyRows))))
}

// drawingPDF has one page, with forms that each draw the next ten times.
func drawingPDF(depth int) []byte {
	content := "BT /F 9 Tf 9 9 Td (Survey) Tj ET /X Do"
	const resources = "/Resources<</Font<</F<</Subtype/Type1/BaseFont/Helvetica>>>>/XObject<</X %d 0 R>>>>"
	file := fmt.Sprintf("%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Count 1/Kids[3 0 R]>>endobj\n"+
		"3 0 obj<</Type/Page/MediaBox[0 0 99 99]/Contents 4 0 R"+resources+">>endobj\n"+
		"4 0 obj<</Length %d>>stream\n%s\nendstream endobj\n", 5, len(content), content)
	for i := range depth {
		file += fmt.Sprintf("%d 0 obj<</Subtype/Form/BBox[0 0 9 9]/Length 60"+resources+">>stream\n%s\nendstream endobj\n",
			5+i, 6+i, strings.Repeat("/X Do ", 10))
	}
	return []byte(file + "trailer<</Root 1 0 R>>\n%%EOF\n")
}

func TestAKeysSlowPDFsDoNotHoldUpAnothers(t *testing.T) {
	core, begun := Start(t, Policy).Engine.Core, make(chan struct{}, 4*cores.Count)
	quick, slow := readingOf(documents.PDF, drawingPDF(0)), readingOf(documents.PDF, drawingPDF(12))
	Check(t, quick(t.Context(), documents.Reader{})) // compiles the reader
	flood(t, core, nil, func(ctx context.Context, with documents.Reader) error {
		begun <- struct{}{}
		return slow(ctx, with)
	})
	for range cores.Count {
		<-begun
	}
	for range 3 {
		Check(t, engine.ReadInTurn(t.Context(), core, keyNamed("modest"), nil, quick))
	}
}
