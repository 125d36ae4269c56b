// Package layout reads a page as a person does. From words and lines with their
// positions it finds the headings, paragraphs, tables and fields. PDFs and
// scans share it.
package layout

import (
	"math"

	"countersign/evidence/document"
)

// A Rect is a rectangle on a page that is turned so that its text is upright.
// y grows downwards. Any unit will do, because distances are judged by the text's height.
type Rect struct{ Left, Top, Right, Bottom float64 }

// A Word is a run of text on one line, or a tick box. It may hold spaces, as a
// line from an OCR engine does, but never the gap between two cells.
type Word struct {
	Text string
	Rect // about as tall as the font's size, whatever letters the word has
	Bold bool
	// Tick makes the word a tick box, whose Text is ignored. Glyphs such as ☒ need not set it.
	Tick document.Tick
	// Entry says that the word was filled into a form, so that it is a value and not a label.
	Entry bool
	// Doubt flags the word. Hidden and struck-out words are left out of the text.
	Doubt  document.Doubt
	Detail string
}

// A Page is what was found on one page, in any order.
type Page struct {
	Width, Height float64
	Words         []Word
	Rules         []Rect   // horizontal and vertical lines, and the edges of boxes
	Asides        [][]Word // text that runs another way, such as a watermark; each is a line after the rest
	OCR           bool     // the words were recognised from a picture
	Unread        bool     // the page shows something that gave no words
	Picture       *Page    // what OCR found in the pictures of a page that also has words of its own
	// Place maps a rectangle to the page as it is shown, if that is turned or skewed.
	Place func(Rect) document.Box
}

// Box returns where a rectangle lies on the page as it is shown.
func (p *Page) Box(r Rect) document.Box {
	if p.Place != nil {
		return p.Place(r)
	}
	return BoxOf(r, p.Width, p.Height)
}

// BoxOf scales a rectangle on a page of the given size.
func BoxOf(r Rect, width, height float64) document.Box {
	scale := func(v, size float64) int {
		if share := v / size; share > 0 {
			return int(math.Round(min(share, 1) * document.Scale))
		}
		return 0
	}
	return document.Box{
		Left: scale(r.Left, width), Top: scale(r.Top, height), Right: scale(r.Right, width), Bottom: scale(r.Bottom, height),
	}
}

// Width is the rectangle's size from left to right.
func (r Rect) Width() float64 { return r.Right - r.Left }

// Height is the rectangle's size from top to bottom.
func (r Rect) Height() float64 { return r.Bottom - r.Top }

// Union is the least rectangle that holds both.
func (r Rect) Union(o Rect) Rect {
	return Rect{min(r.Left, o.Left), min(r.Top, o.Top), max(r.Right, o.Right), max(r.Bottom, o.Bottom)}
}

func (r Rect) middle() float64 { return (r.Top + r.Bottom) / 2 }
func (r Rect) centre() float64 { return (r.Left + r.Right) / 2 }

// overlap is how far two rectangles overlap from left to right. It is negative if there is a gap.
func overlap(a, b Rect) float64 { return min(a.Right, b.Right) - max(a.Left, b.Left) }
