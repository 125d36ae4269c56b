package documents

import (
	"context"
	"strings"

	"countersign/documents/filetype"
)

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

// A bulkTurn is one file's use of Reader.AwaitBulk.
type bulkTurn struct {
	await   func(context.Context) (release func(), err error)
	release func()
	err     error
}

// take waits for the turn, unless the file has already asked for it.
func (t *bulkTurn) take(ctx context.Context) error {
	if t.await != nil && t.release == nil && t.err == nil {
		t.release, t.err = t.await(ctx)
	}
	return t.err
}

func (t *bulkTurn) end() {
	if t.release != nil {
		t.release()
	}
}
