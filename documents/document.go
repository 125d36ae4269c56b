// Package documents turns an uploaded file into the text that claims cite and
// the structure that gives the text its meaning.
package documents

import (
	"context"
	"errors"

	"countersign/documents/build"
	"countersign/documents/layout"
	"countersign/evidence/document"
)

// Document is the citable form of a file.
type Document struct {
	MediaType string // normalised, without parameters
	Text      string // valid UTF-8 without a byte-order mark; line ends are kept
	Pages     []int  // the byte offset in Text at which each page starts, if the file has pages
	Structure *document.Structure
}

// Error is a fault in the caller's file or request.
type Error = build.Error

// The codes of an Error.
const (
	CodeUnsupportedMediaType = build.CodeUnsupportedMediaType
	CodeInvalidEncoding      = build.CodeInvalidEncoding
	CodeInvalidJSON          = build.CodeInvalidJSON
	CodeInvalidImage         = build.CodeInvalidImage
	CodeEmpty                = build.CodeEmpty
	CodeNoText               = build.CodeNoText
	CodeEncrypted            = build.CodeEncrypted
	CodeDamaged              = build.CodeDamaged
	CodeTooLarge             = build.CodeTooLarge
	CodeNoSuchPage           = build.CodeNoSuchPage
)

func refuse(code, format string, args ...any) error { return build.Refuse(code, format, args...) }

// A Reader reads files of every accepted type. The zero Reader has no OCR.
type Reader struct {
	OCR layout.Recognizer
	// AwaitBulk, if not nil, is called before a bulky file is read, or once a file proves bulky, also one within another.
	AwaitBulk func(context.Context) (release func(), err error)
}

// Extract reads a file without OCR.
func Extract(ctx context.Context, contentType string, data []byte) (Document, error) {
	return Reader{}.Read(ctx, contentType, data)
}

// Read returns the text and structure of data. A file that gave no text comes
// back as a Document with only its type, together with an *Error whose code is
// CodeNoText. An error that is not an *Error is no fault of the file: ctx
// ended, or a reader failed to start.
func (r Reader) Read(ctx context.Context, contentType string, data []byte) (Document, error) {
	mediaType, charset, err := typeOf(contentType, data)
	if err != nil {
		return Document{}, err
	}
	if len(data) == 0 {
		return Document{}, refuse(CodeEmpty,
			"The document is empty. Send the file as the request's body: curl --data-binary @file")
	}
	read := readers[mediaType]
	if read == nil {
		read = keepOriginal
	}
	turn := bulkTurn{await: r.AwaitBulk}
	defer turn.end()
	b := build.Builder{AwaitRoom: func() error { return turn.take(ctx) }}
	if isBulky(mediaType, data) && turn.take(ctx) != nil {
		return Document{}, turn.err
	}
	err = read(ctx, File{MediaType: mediaType, Charset: charset, Data: data, OCR: r.OCR, Read: r.Read}, &b)
	if turn.err != nil { // which the reader may have blamed on the file
		return Document{}, turn.err
	}
	if fault, ok := errors.AsType[*Error](err); ok && fault.Code == CodeNoText {
		return Document{MediaType: mediaType}, err
	}
	if err != nil {
		return Document{}, err
	}
	doc := Document{MediaType: mediaType}
	doc.Text, doc.Structure = b.Finish()
	for _, page := range doc.Structure.Pages {
		doc.Pages = append(doc.Pages, page.Start)
	}
	return doc, nil
}

// FromText finds the structure of a text that has none stored: a tool's result,
// or a source of format 1. The text is kept as it is, so spans into it hold.
func FromText(mediaType, text string) *Document {
	doc := &Document{MediaType: mediaType, Text: text, Structure: new(document.Structure)}
	switch mediaType {
	case Markdown, CSV, TSV, JSON, XML, OFX:
	default:
		mediaType = Plain
	}
	if read, err := Extract(context.Background(), mediaType+"; charset=utf-8", []byte(text)); err == nil &&
		read.Text == text {
		doc.Structure = read.Structure
	}
	return doc
}
