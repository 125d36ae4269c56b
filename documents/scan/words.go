package scan

import (
	"regexp"
	"strings"

	"countersign/documents/layout"
	"countersign/evidence/document"
	"countersign/models/ocr"
)

// The model has no pound sign, and reads an f for it.
var pounds = regexp.MustCompile(`^([-(]?)f(\d[\d,]*\.\d\d)`)

// A line is a region with what was read in it. Positions are in the pixels of its own picture.
type line struct {
	region
	gaps       []gap
	characters []ocr.Character
}

// A word's characters have their positions in the frame.
type word struct {
	layout.Word
	characters []ocr.Character
	unreadInk  bool // its ink goes on past its first or last character
}

// legibility is roughly the number of characters read with confidence, less the others.
func (l line) legibility() (score float32) {
	for _, c := range l.characters {
		if c.Rune != ocr.Unknown {
			score += max(5*c.Confidence-4, -1)
		}
	}
	return score
}

func (l line) inFrame(x float64) point { return l.at(x*l.height/ocr.LineHeight-l.length/2, 0) }

func isDigit(r rune) bool { return r >= '0' && r <= '9' }

func textOf(characters []ocr.Character) string {
	var text strings.Builder
	for _, c := range characters {
		text.WriteRune(c.Rune)
	}
	return text.String()
}

// words splits a line at its spaces and tick boxes. pageSize is the page's usual font size.
func (l line) words(m *marks, pageSize float64) (words []word) {
	characters := m.withoutMarks(l)
	if len(characters) == 0 {
		return nil
	}
	// From a character's middle, its edge is within reach, and ink as far away as spare is another's.
	const reach, spare = 14, 32
	before := make([]gap, len(characters)+1)
	for i := 1; i < len(characters); i++ {
		before[i] = between(l.gaps, characters[i-1].X, characters[i].X)
	}
	before[len(characters)].left = l.length / l.height * ocr.LineHeight
	spacing := spacingOf(characters, before)
	usual := spacing.gap
	// A region's height is a noisy measure, and layout takes a change of size for a heading.
	size := fontShare * l.height
	if size > 0.7*pageSize && size < 1.4*pageSize {
		size = pageSize
	}
	start := 0
	for end := 1; end <= len(characters); end++ {
		if end < len(characters) && !m.boxBetween(l.inFrame(characters[end-1].X), l.inFrame(characters[end].X)) &&
			characters[end-1].Rune != '□' && characters[end].Rune != '□' &&
			!spacing.parts(characters[start:end], characters[end], before[end].width()) {
			continue
		}
		from := l.inFrame(max(before[start].right-usual/2, characters[start].X-reach))
		to := l.inFrame(min(before[end].left+usual/2, characters[end-1].X+reach))
		w := word{characters: characters[start:end:end]}
		w.unreadInk = l.inkFrom(characters[start].X, -spare, usual) || l.inkFrom(characters[end-1].X, spare, usual)
		w.Text = pounds.ReplaceAllString(respelled(w.characters), "${1}£${2}")
		if w.Rect, start = l.rectBetween(from, to, size), end; strings.Trim(w.Text, string(ocr.Unknown)+"|_") != "" {
			words = append(words, w)
		}
	}
	for i := range characters {
		characters[i].X = l.inFrame(characters[i].X).x
	}
	return words
}

func (l line) rectBetween(from, to point, size float64) layout.Rect {
	r := layout.Rect{Left: min(from.x, to.x), Right: max(from.x, to.x), Top: min(from.y, to.y), Bottom: max(from.y, to.y)}
	if l.aside() {
		r.Left, r.Right = r.Left-size/2, r.Right+size/2
		return r
	}
	middle := centreOf(r).y
	r.Top, r.Bottom = middle-size/2, middle+size/2
	return r
}

// judge gives the words their doubts.
func (m *marks) judge(words []word) (judged []layout.Word) {
	for _, w := range words {
		if m.isLeaderDot(w) {
			continue
		}
		if w.Text == "□" || w.Text == "○" || w.Text == "O" {
			w.Tick = document.Unclear // a box that has not been found among the marks
		} else if w.Detail = m.doubt(w, words); w.Detail != "" {
			w.Doubt = document.LowConfidence
		}
		judged = append(judged, w.Word)
	}
	return judged
}
