package documents

import (
	"context"
	"strings"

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

// bulkyBytes of text or markup take about a fifth of a second to read, and many times their size in memory.
const bulkyBytes = 2 << 20

// isBulky reports whether a file has much text or markup to parse. PDFs and pictures are bounded page by page instead.
func isBulky(mediaType string, data []byte) bool {
	switch {
	case mediaType == XLSX, mediaType == DOCX:
		return filetype.UnpackedSize(data) > bulkyBytes
	case mediaType == PDF, mediaType == Email, strings.HasPrefix(mediaType, "image/"), readers[mediaType] == nil:
		return false
	}
	return len(data) > bulkyBytes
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
