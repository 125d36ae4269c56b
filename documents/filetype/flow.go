package filetype

import (
	"math"
	"regexp"
	"strings"
	"unicode"

	"countersign/documents/build"
	"countersign/documents/outline"
	"countersign/evidence/document"
)

// A flow writes the paragraphs, headings and tables of a formatted document, such as HTML or DOCX.
type flow struct {
	cells  int // of all tables so far, empty ones too
	b      *build.Builder
	line   []byte // the open paragraph or cell
	inCell int    // while positive, paragraphs are joined into the open line
	from   int    // where the text starts that has no structure yet
	joins  bool   // nothing has been shown since the last concealed text
}

// A veil is a reason why text does not count. The zero veil lets it count.
type veil struct {
	doubt  document.Doubt
	detail string
}

func hidden(how string) veil { return veil{document.Hidden, how} }

var struckOut = veil{doubt: document.StruckOut}

// add appends text to the open paragraph, or keeps it for the approver if it is veiled.
func (f *flow) add(text string, v veil) {
	if v == (veil{}) {
		f.line = append(f.line, text...)
		f.joins = f.joins && strings.TrimSpace(text) == ""
		return
	}
	if last := len(f.b.Concealed) - 1; f.joins && f.b.Concealed[last].Doubt == v.doubt &&
		f.b.Concealed[last].Detail == v.detail && len(f.b.Concealed[last].Text) < 4<<10 {
		f.b.Concealed[last].Text += text
	} else if strings.ContainsFunc(text, isInk) {
		f.b.Concealed = append(f.b.Concealed, document.Concealed{
			Text: strings.TrimLeft(text, " \t\n"), Doubt: v.doubt, Detail: v.detail, At: f.b.Len(),
		})
		f.joins = true
	}
}

func isInk(r rune) bool { return unicode.In(r, unicode.L, unicode.N, unicode.P, unicode.S) }

var (
	wholeDollars = regexp.MustCompile(`\p{Sc} ?\d+(?:,\d{3})*\.?$`)
	raisedDigits = strings.NewReplacer("0", "⁰", "1", "¹", "2", "²", "3", "³", "4", "⁴", "5", "⁵", "6", "⁶", "7", "⁷",
		"8", "⁸", "9", "⁹")
)

// addRaised appends superscript, which must not become more digits of the figure before it. Two digits after an
// amount are its cents.
func (f *flow) addRaised(text string, v veil) {
	before := string(f.line[max(0, len(f.line)-32):])
	if len(text) == 2 && strings.Trim(text, "0123456789") == "" && wholeDollars.MatchString(before) {
		if !strings.HasSuffix(before, ".") {
			text = "." + text
		}
	} else if !strings.ContainsAny(text, "([") {
		text = raisedDigits.Replace(text)
	}
	f.add(text, v)
}

// addTick appends a tick box.
func (f *flow) addTick(ticked bool, v veil) {
	state := document.Unticked
	if ticked {
		state = document.Ticked
	}
	f.add(" "+build.Mark(state)+" ", v)
}

var spareSpace = regexp.MustCompile(` *\t[ \t]*| *\n[ \n]*|  +`)

// take returns the open paragraph, with one character for each run of white space, and starts a new one.
func (f *flow) take() string {
	text := strings.TrimSpace(strings.ToValidUTF8(string(f.line), "\uFFFD"))
	f.line = f.line[:0]
	return spareSpace.ReplaceAllStringFunc(text, func(run string) string {
		if trimmed := strings.Trim(run, " "); trimmed != "" {
			return trimmed[:1]
		}
		return " "
	})
}

// endParagraph writes the open paragraph. Lines with tabs stay together, since they may be a table.
func (f *flow) endParagraph() {
	if f.joins {
		f.add(" ", veil{f.b.Concealed[len(f.b.Concealed)-1].Doubt, f.b.Concealed[len(f.b.Concealed)-1].Detail})
	}
	if f.inCell > 0 {
		f.line = append(f.line, ' ')
	} else if text := f.take(); text != "" {
		tabbed, written := strings.Contains(text, "\t"), f.b.Text()
		previous := written[strings.LastIndexByte(strings.TrimSuffix(written, "\n"), '\n')+1:]
		if previous != "" && previous != "\n" && (!tabbed || !strings.Contains(previous, "\t")) {
			f.b.Write("\n")
		}
		f.b.Write(text + "\n")
	}
}

// flush finds the structure of the paragraphs so far.
func (f *flow) flush() {
	f.endParagraph()
	outline.AddLines(f.b, f.b.Since(f.from))
	f.from = f.b.Len()
}

// heading writes the text that fill adds as a heading.
func (f *flow) heading(level int, fill func()) {
	if f.inCell > 0 {
		fill()
		return
	}
	f.flush()
	if text := f.cell(fill); text != "" {
		if written := f.b.Text(); written != "" && !strings.HasSuffix(written, "\n\n") {
			f.b.Write("\n")
		}
		f.b.Heading(level, text)
	}
	f.from = f.b.Len()
}

// cell returns the text that fill adds, on one line.
func (f *flow) cell(fill func()) string {
	f.inCell++
	fill()
	f.inCell--
	return strings.Join(strings.Fields(f.take()), " ")
}

// table writes rows that were gathered since the last flush.
func (f *flow) table(name string, headerRows int, rows [][]outline.Cell) error {
	err := outline.WriteGrid(f.b, name, headerRows, rows)
	f.from = f.b.Len()
	return err
}

// manyCells take about as much memory as a bulky file's text does.
const manyCells = 300_000

// countCells notes more cells, of which a few bytes can ask for thousands, and returns an error if there is no room.
func (f *flow) countCells(more, limit int) error {
	if f.cells += more; f.cells > limit {
		return tooMany(limit, "cells")
	}
	if f.cells > manyCells && f.b.AwaitRoom != nil {
		return f.b.AwaitRoom()
	}
	return nil
}

// repeated is what a cell that spans several rows gives to those after its first: a name applies to each of them, and
// an amount must be counted once.
func repeated(cell outline.Cell) outline.Cell {
	if outline.IsAmount(cell.Text) || len(cell.Text) > 200 {
		cell.Text = ""
	}
	return cell
}

// A colour is red, green and blue from 0 to 255.
type colour [3]float64

var white = colour{255, 255, 255}

// blendsInto reports whether text of this colour cannot be made out on a background.
func (c colour) blendsInto(background colour) bool {
	const leastDifference = 20
	return max(math.Abs(c[0]-background[0]), math.Abs(c[1]-background[1]), math.Abs(c[2]-background[2])) < leastDifference
}

const sameColour = "the colour of its background"
