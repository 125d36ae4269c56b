// Package pdf reads a PDF as it looks: its visible words, lines, tick boxes and
// form values. PDFium parses and draws the file, in a sandbox.
package pdf

import (
	"bytes"
	"context"
	"sync"
	"time"

	"countersign/documents/build"
	"countersign/documents/layout"
)

const (
	maxPages     = 1000
	maxPageChars = 200_000
	maxWords     = 1_500_000

	// A file is read in even batches of pages, several at a time. Each loads the fonts again, so they are not small.
	usualBatch, mostBatches = 16, 16

	split  = "Split it into smaller files."
	resend = "Export it again, and send it unchanged with curl --data-binary @file (-d drops bytes)."
)

// Read writes the pages of a PDF to b. Pages that are pictures go to ocr, unless it is nil.
func Read(ctx context.Context, data []byte, ocr layout.Recognizer, b *build.Builder) error {
	// Readers look for these marks within a kilobyte of each end. PDFium would
	// repair a file that is cut short, and silently lose its last pages.
	if !bytes.Contains(data[:min(len(data), 1024)], []byte("%PDF-")) {
		return build.Refuse(build.CodeDamaged,
			"The body is not a PDF: it does not start with %%PDF-. Check the Content-Type. %s", resend)
	}
	if tail := bytes.TrimRight(data, "\x00 \r\n"); !bytes.Contains(tail[max(len(tail)-1024, 0):], []byte("%%EOF")) {
		return build.Refuse(build.CodeDamaged, "The PDF is damaged: its end is missing. %s", resend)
	}
	f, w := &file{data: data, ocr: ocr, limit: timeLimit}, layout.NewWriter(b)
	return f.eachPage(ctx, func(p layout.Page) error {
		began := time.Now()
		w.Page(p)
		if time.Duration(f.spent.Add(int64(time.Since(began)))) > f.limit {
			return f.tooSlow()
		}
		return b.Full()
	})
}

type batch struct {
	pages []layout.Page
	err   error
}

// eachPage calls use for every page in order, while later pages are being read.
func (f *file) eachPage(ctx context.Context, use func(layout.Page) error) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	var queue []chan batch
	start := func(number int, opened chan<- int) {
		done := make(chan batch, 1)
		queue = append(queue, done)
		running.Go(func() { done <- f.readBatch(ctx, number, opened) })
	}
	opened := make(chan int, 1)
	start(0, opened)
	for index, next, batches := 0, 1, <-opened; len(queue) > 0; queue = queue[1:] {
		for ; next < batches && len(queue) <= AtOnce; next++ {
			start(next, make(chan int, 1))
		}
		read := <-queue[0]
		if read.err != nil {
			return read.err
		}
		if err := f.recognise(ctx, index, read.pages); err != nil {
			return err
		}
		for _, p := range read.pages {
			if err := use(p); err != nil {
				return err
			}
			index++
		}
	}
	return nil
}

// readBatch reads one batch. As soon as the file is open it sends how many there are, so that the others can start.
func (f *file) readBatch(ctx context.Context, number int, opened chan<- int) (read batch) {
	defer close(opened)
	read.err = f.run(ctx, func(r *reader) error {
		batches := min((r.pages+usualBatch-1)/usualBatch, mostBatches)
		opened <- batches
		for index := number * r.pages / batches; index < (number+1)*r.pages/batches; index++ {
			p, err := r.read(index)
			if err != nil {
				return err
			}
			if f.words.Add(int64(len(p.Words)+len(p.Asides))) > maxWords {
				return build.Refuse(build.CodeTooLarge, "The PDF has more than %d words. %s", maxWords, split)
			}
			read.pages = append(read.pages, p)
		}
		return nil
	})
	return read
}

// A reader is a file that is open in a sandbox.
type reader struct {
	*library
	document handle
	pages    int
	form     handle // made when a form field is first met
}

// PDFium's codes for a file that needs a password or an unknown security handler.
const errPassword, errSecurity = 4, 5

func open(l *library, data []byte) (*reader, error) {
	at := l.alloc(len(data))
	copy(l.bytes(at, len(data)), data)
	r := &reader{library: l, document: l.do("FPDF_LoadMemDocument", at, handle(len(data)), 0)}
	if r.document == 0 {
		if code := l.get("FPDF_GetLastError"); code == errPassword || code == errSecurity {
			return nil, build.Refuse(build.CodeEncrypted,
				"The PDF is encrypted. Remove its password (qpdf --decrypt --password=PASSWORD in.pdf out.pdf) and send it again.")
		}
		return nil, build.Refuse(build.CodeDamaged, "The PDF is damaged and cannot be opened. %s", resend)
	}
	switch r.pages = l.count("FPDF_GetPageCount", r.document); {
	case r.pages > maxPages:
		return nil, build.Refuse(build.CodeTooLarge, "The PDF has %d pages and the limit is %d. %s", r.pages, maxPages, split)
	case r.pages <= 0:
		return nil, build.Refuse(build.CodeDamaged, "The PDF has no pages. %s", resend)
	}
	return r, nil
}

// forms returns PDFium's handle for the document's form. It runs no scripts.
func (r *reader) forms() handle {
	if r.form == 0 {
		const infoSize, version = 512, 1 // an FPDF_FORMFILLINFO with no callbacks
		info := r.alloc(infoSize)
		clear(r.bytes(info, infoSize))
		r.bytes(info, 1)[0] = version
		r.form = r.need(r.do("FPDFDOC_InitFormFillEnvironment", r.document, info))
	}
	return r.form
}
