//go:build unix

package scan_test

import (
	"mime"
	"path/filepath"
	"testing"

	"countersign/documents"
	"countersign/internal/testing/peers"
)

const rapidOCR = `
import sys, rapidocr_onnxruntime
read = rapidocr_onnxruntime.RapidOCR()
for name in sys.argv[1:]:
    read(name)
`

// BenchmarkAgainstPeers reports the time to read the pictures that match $PICTURES, beside Tesseract and, if $PYTHON
// names an interpreter that has it, RapidOCR, which runs the same model on ONNX Runtime.
func BenchmarkAgainstPeers(b *testing.B) {
	reader, files := documents.Reader{OCR: recognizer(b)}, peers.Matching(b, "PICTURES", "testdata/*.jpg")
	files.Ours(b, func(name string, data []byte) error {
		_, err := reader.Read(b.Context(), mime.TypeByExtension(filepath.Ext(name)), data)
		return err
	})
	b.Setenv("OMP_THREAD_LIMIT", "1") // its threads slow it down on few cores
	files.Program(b, "tesseract", func(name string) []string { return []string{name, "-", "hocr"} })
	files.Python(b, "rapidocr", rapidOCR)
}
