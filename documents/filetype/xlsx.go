package filetype

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"countersign/documents/build"
	"countersign/documents/outline"
)

// A workbook takes each value from excelize, which applies number formats, and how the cell looks from the sheet's XML.
// Excelize tells that only from a model of the whole sheet, which a few far-apart cells can make enormous.
type workbook struct {
	flow
	parts   archive
	file    *excelize.File
	strings []*element // shared
	styles  *element
	budget  *textBudget
}

// XLSX reads an Excel workbook: each sheet that is shown, with its values as they are displayed.
func XLSX(data []byte, b *build.Builder) (err error) {
	defer func() { // excelize indexes by numbers in the file
		if cause := recover(); cause != nil {
			err = damaged("XLSX", fmt.Errorf("%v", cause))
		}
	}()
	parts, err := openArchive(data, "XLSX")
	if err == nil {
		err = (&workbook{flow: flow{b: b}, parts: parts}).read(data)
	}
	return asRefusal("XLSX", err)
}

func (w *workbook) read(data []byte) error {
	main, related, err := w.parts.mainPart()
	if err != nil {
		return err
	}
	book, bookErr := w.parts.tree(main)
	shared, sharedErr := w.parts.tree(targetOf(related, "sharedStrings"))
	w.strings = shared.all("si")
	w.styles, err = w.parts.tree(targetOf(related, "styles"))
	if err = errors.Join(bookErr, sharedErr, err); err != nil {
		return err
	}
	// With equal limits, no part is written to a temporary file.
	options := excelize.Options{
		UnzipSizeLimit: maxExpanded, UnzipXMLSizeLimit: maxExpanded, ShortDatePattern: "yyyy-mm-dd",
	}
	if w.file, err = excelize.OpenReader(bytes.NewReader(data), options); err != nil {
		return err
	}
	defer w.file.Close()
	if err := checkSheetNames(book.child("sheets").all("sheet")); err != nil {
		return err
	}
	w.budget = newTextBudget(w.strings, w.styles)
	var sheets []*sheet
	for _, e := range book.child("sheets").all("sheet") {
		s := &sheet{workbook: w, name: e.attr("name"), part: targetOf(related, e.attr("id")), veils: map[int]veil{}}
		s.hidden = e.attr("state") != "" && e.attr("state") != "visible"
		if sheets = append(sheets, s); !strings.Contains(s.part, "chartsheet") {
			if err := s.read(); err != nil {
				return err
			}
		}
	}
	if calculate(sheets); len(sheets) > 1 {
		w.b.Title = "Workbook" // or the first sheet's name would head every sheet
	}
	for _, s := range sheets {
		if err := s.write(); err != nil {
			return err
		}
	}
	return nil
}

type sheet struct {
	*workbook
	name, part    string
	hidden        bool
	hiddenColumns [][2]int
	tableHeaders  []area
	veils         map[int]veil // by style
	rows          [][]outline.Cell
	lineOf        map[int]int // the index in rows of each row that is shown
	concealed     []veiled
	formulas      formulas
}

type veiled struct {
	text string
	veil
}

// An area is a range of cells, whose rows and columns count from 1.
type area struct{ left, top, right, bottom int }

func areaOf(ref string) (a area) {
	from, to, _ := strings.Cut(ref, ":")
	a.left, a.top, _ = excelize.CellNameToCoordinates(from)
	a.right, a.bottom, _ = excelize.CellNameToCoordinates(to)
	return a
}

func (s *sheet) read() error {
	data, err := s.parts.read(s.part)
	related, relatedErr := s.parts.relations(s.part)
	values, valuesErr := s.file.Rows(s.name)
	if err = errors.Join(err, relatedErr, valuesErr); err != nil {
		return err
	}
	defer values.Close()
	if err := s.countCells(bytes.Count(data, []byte("<"))/2, maxCells); err != nil {
		return err
	} else if longestRow(data) > maxTags {
		return tooMany(maxTags, "elements in a row")
	}
	if err := s.budget.spend(data); err != nil {
		return err
	}
	for _, r := range related {
		if r.kind == "table" {
			table, _ := s.parts.tree(r.target)
			s.tableHeaders = append(s.tableHeaders, areaOf(table.attr("ref")))
		}
	}
	s.lineOf = map[int]int{}
	for decoder, number := xml.NewDecoder(bytes.NewReader(data)), 0; ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return values.Error()
		} else if err != nil {
			return err
		}
		start, _ := token.(xml.StartElement)
		switch e := (&element{Attrs: start.Attr}); start.Name.Local {
		case "col":
			if isTrue(e.attr("hidden")) || isNarrow(e.attr("width"), 0.3) {
				s.hiddenColumns = append(s.hiddenColumns, [2]int{e.number("min"), e.number("max")})
			}
		case "mergeCell":
			if err := s.merge(areaOf(e.attr("ref"))); err != nil {
				return err
			}
		case "row":
			next := max(e.number("r"), number+1)
			if next > number+1 {
				s.rows = append(s.rows, nil)
			}
			for ; number < next && values.Next(); number++ {
			}
			e.Attrs = nil
			shown, valuesErr := values.Columns()
			if err := errors.Join(decoder.DecodeElement(e, &start), valuesErr); err != nil {
				return err
			}
			if err := s.countCells(len(shown), maxCells); err != nil {
				return err
			}
			s.addRow(number, e, shown)
		}
	}
}

// longestRow returns how many tags one row may have at most, which bounds the memory that it takes.
func longestRow(data []byte) (longest int) {
	for row := range bytes.SplitSeq(data, []byte("row ")) {
		longest = max(longest, len(row))
	}
	return longest / 4
}

func isNarrow(size string, least float64) bool {
	n, err := strconv.ParseFloat(size, 64)
	return err == nil && n < least
}

func (s *sheet) addRow(number int, row *element, shown []string) {
	var rowVeil veil
	if s.hidden {
		rowVeil = hidden("hidden sheet " + s.name)
	} else if isTrue(row.attr("hidden")) || isNarrow(row.attr("ht"), 2) {
		rowVeil = hidden(fmt.Sprintf("hidden row %d of %s", number, s.name))
	}
	cells, column := make([]outline.Cell, len(shown)), 0
	for _, c := range row.all("c") {
		if column++; c.attr("r") != "" {
			column, _, _ = excelize.CellNameToCoordinates(c.attr("r"))
		}
		s.formulas.note(c, column, number)
		if column < 1 || column > len(shown) {
			if raw := c.child("v"); raw != nil && c.attr("t") != "s" {
				s.concealed = append(s.concealed, veiled{raw.Text, hidden("a number format that shows nothing")})
			}
			continue
		}
		v := rowVeil
		if v == (veil{}) {
			v = s.veilOf(c, column, number)
		}
		if v == (veil{}) {
			cells[column-1].Text = s.displayed(c, shown[column-1])
			s.formulas.await(c, column, number)
		} else {
			s.concealed = append(s.concealed, veiled{shown[column-1] + " ", v})
		}
	}
	if rowVeil == (veil{}) {
		s.lineOf[number], s.rows = len(s.rows), append(s.rows, cells)
	}
}

// displayed returns a cell's text, without the parts that are hidden or struck out.
func (s *sheet) displayed(c *element, text string) string {
	runs, raw := c.child("is").all("r"), ""
	if v := c.child("v"); v != nil {
		raw = v.Text
	}
	index, err := strconv.Atoi(raw)
	switch kind := c.attr("t"); {
	case kind == "s" && err == nil && 0 <= index && index < len(s.strings):
		runs = s.strings[index].all("r")
	case (kind == "" || kind == "n") && strings.HasPrefix(raw, "-") && !strings.ContainsAny(text, "-−(") &&
		strings.ContainsAny(text, "123456789") && !strings.HasSuffix(text, "DR") && !strings.HasSuffix(text, "CR"):
		return "-" + strings.TrimSpace(text) // the format shows the sign only by its colour
	}
	if len(runs) == 0 {
		return text
	}
	rich := flow{b: s.b}
	for _, run := range runs {
		font := run.child("rPr")
		switch words, v := run.child("t"), s.fontVeil(font, c.number("s")); {
		case words == nil:
			continue
		case v != (veil{}):
			s.concealed = append(s.concealed, veiled{words.Text + " ", v})
		case font.child("vertAlign").attr("val") == "superscript":
			rich.addRaised(words.Text, v)
		default:
			rich.add(words.Text, v)
		}
	}
	return rich.take()
}

// merge marks the cells that a merged one covers. Values under it are not shown.
func (s *sheet) merge(a area) error {
	first, ok := s.lineOf[a.top]
	if !ok || a.left < 1 || a.left > len(s.rows[first]) {
		return nil
	}
	origin := s.rows[first][a.left-1]
	a.right = min(a.right, a.left+maxSpan)
	for number := a.top; number <= min(a.bottom, a.top+maxSpan); number++ {
		if line, ok := s.lineOf[number]; ok {
			s.rows[line] = append(s.rows[line], make([]outline.Cell, max(0, a.right-len(s.rows[line])))...)
			if err := s.countCells(a.right, maxCells); err != nil {
				return err
			}
			for column := a.left; column <= a.right; column++ {
				cell := &s.rows[line][column-1]
				if number == a.top && column == a.left {
					continue
				}
				s.concealed = append(s.concealed, veiled{cell.Text + " ", hidden("under a merged cell")})
				if *cell = (outline.Cell{Merged: true}); column == a.left {
					*cell = repeated(origin)
				}
			}
		}
	}
	return nil
}

func (s *sheet) write() error {
	if len(s.lineOf) > 0 {
		s.b.Heading(1, s.name)
	}
	for _, c := range s.concealed {
		s.add(c.text, c.veil)
	}
	s.joins = false
	if len(s.lineOf) == 0 {
		return nil
	}
	return s.table(s.name, 0, s.rows)
}
