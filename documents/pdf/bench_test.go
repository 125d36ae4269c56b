//go:build unix

package pdf

import (
	"testing"

	"countersign/documents/build"
	"countersign/internal/testing/peers"
)

const plumber = `
import sys, pdfplumber
for name in sys.argv[1:]:
    with pdfplumber.open(name) as pdf:
        for page in pdf.pages:
            page.extract_text(), page.extract_tables()
            page.close()
`

// BenchmarkAgainstPeers reports the processor time to read the files that match $PDFS,
// beside pdftotext and, if $PYTHON names an interpreter that has it, pdfplumber.
func BenchmarkAgainstPeers(b *testing.B) {
	if err := Warm(); err != nil {
		b.Fatal(err)
	}
	files := peers.Matching(b, "PDFS", "../testdata/300-pages.pdf")
	files.Ours(b, func(_ string, data []byte) error { return Read(b.Context(), data, nil, new(build.Builder)) })
	files.Program(b, "pdftotext", func(name string) []string { return []string{"-layout", name, "-"} })
	files.Python(b, "pdfplumber", plumber)
}
