package documents

import (
	"context"

	"countersign/documents/build"
	"countersign/documents/filetype"
	"countersign/documents/layout"
	"countersign/documents/positioned"
)

// readers has the reader of each media type.
var readers = map[string]func(context.Context, File, *build.Builder) error{
	Plain:    fromText(filetype.Plain),
	Markdown: fromText(filetype.Markdown),
	CSV:      fromText(filetype.CSV),
	TSV:      fromText(filetype.CSV),
	JSON:     fromText(filetype.JSON),
	XML:      fromText(filetype.XML),
	OFX:      fromText(filetype.OFX),
	HTML:     fromText(filetype.HTML),
	XLSX:     fromArchive(filetype.XLSX),
	DOCX:     fromArchive(filetype.DOCX),
	Email:    readEmail,

	PDF: readPDF,

	PNG:  readImage,
	JPEG: readImage,
	TIFF: readImage,

	"image/webp": readImage,
	"image/gif":  readImage,
	"image/bmp":  readImage,

	positioned.HOCR:     readPositioned,
	positioned.Textract: readPositioned,
	positioned.Azure:    readPositioned,
}

// A File is what a reader is given.
type File struct {
	MediaType string
	Charset   string // as declared, or ""
	Data      []byte
	OCR       layout.Recognizer // nil if there is none
	// Read reads a file within this one, such as an attachment, for Builder.Embed.
	Read func(ctx context.Context, contentType string, data []byte) (Document, error)
}
