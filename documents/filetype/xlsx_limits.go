package filetype

import (
	"bytes"
	"encoding/xml"
	"errors"
	"strconv"
	"strings"

	"countersign/documents/build"
)

// maxLabel is more bytes than Excel allows in a sheet's name or a number format.
const maxLabel = 1024

func checkSheetNames(sheets []*element) error {
	seen := map[string]bool{}
	for _, e := range sheets {
		name := strings.ToLower(e.attr("name"))
		if len(name) > maxLabel || seen[name] {
			return errors.New("a sheet's name is too long, or is another's too")
		}
		seen[name] = true
	}
	return nil
}

// A textBudget refuses a workbook before its cells are expanded. Any number of them can refer to one long shared
// string or number format, so a file of a few kilobytes could fill the memory.
type textBudget struct {
	left    int
	shared  []int // the length of each string
	perCell int   // what a number format adds, if it is longer than Excel's can be
}

func newTextBudget(shared []*element, styles *element) *textBudget {
	b := &textBudget{left: 2 * build.MaxText, shared: make([]int, len(shared))} // hidden text counts too
	for i, item := range shared {
		for _, text := range item.find("t") {
			b.shared[i] += len(text.Text)
		}
	}
	for _, format := range styles.find("numFmt") {
		b.perCell = max(b.perCell, len(format.attr("formatCode"))-maxLabel)
	}
	return b
}

// spend counts what a sheet's cells refer to. Whoever reads the sheet next reports broken XML.
func (b *textBudget) spend(sheet []byte) error {
	decoder, isShared := xml.NewDecoder(bytes.NewReader(sheet)), false
	for token, err := decoder.Token(); err == nil && b.left >= 0; token, err = decoder.Token() {
		switch start, _ := token.(xml.StartElement); {
		case start.Name.Local == "c":
			b.left, isShared = b.left-b.perCell, (&element{Attrs: start.Attr}).attr("t") == "s"
		case start.Name.Local == "v" && isShared:
			var value string
			_ = decoder.DecodeElement(&value, &start)
			index, _ := strconv.Atoi(strings.TrimSpace(value)) // as excelize does
			if 0 <= index && index < len(b.shared) {
				b.left -= b.shared[index]
			}
		}
	}
	if b.left < 0 {
		return tooMany(2*build.MaxText, "bytes of text")
	}
	return nil
}
