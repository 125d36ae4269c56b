package lender

import (
	"bytes"
	"fmt"
	"strings"
)

// pdfOf sets lines of ASCII on one page. The first is a heading, and a tab starts a second column.
func pdfOf(text string) []byte {
	escape := strings.NewReplacer(`\`, `\\`, "(", `\(`, ")", `\)`)
	content := "0.93 0.95 0.97 rg 0 330 595 90 re f 0 g\n"
	for row, line := range strings.Split(text, "\n") {
		font := "/Plain 12"
		if row == 0 {
			font = "/Bold 17"
		}
		for column, cell := range strings.Split(line, "\t") {
			content += fmt.Sprintf("BT %s Tf %d %d Td (%s) Tj ET\n", font, 56+column*170, 376-row*26, escape.Replace(cell))
		}
	}
	objects := []string{
		"<</Type/Catalog/Pages 2 0 R>>",
		"<</Type/Pages/Kids[3 0 R]/Count 1>>",
		"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 420]/Contents 4 0 R/Resources<</Font<</Plain 5 0 R/Bold 6 0 R>>>>>>",
		fmt.Sprintf("<</Length %d>>\nstream\n%sendstream", len(content), content),
		"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
		"<</Type/Font/Subtype/Type1/BaseFont/Helvetica-Bold>>",
	}
	file, table := bytes.NewBufferString("%PDF-1.4\n"), "0000000000 65535 f \n"
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", file.Len())
		fmt.Fprintf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	size := len(objects) + 1
	fmt.Fprintf(file, "xref\n0 %d\n%strailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", size, table, size, file.Len())
	return file.Bytes()
}
