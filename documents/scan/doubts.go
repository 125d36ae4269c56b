package scan

import (
	"image"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"countersign/documents/layout"
	"countersign/models/ocr"
)

const (
	sureOfFigure = 0.8  // each of its characters
	sureOfWord   = 0.6  // its characters on average
	maybeSkipped = 0.25 // a character that was left out
)

var (
	// In an amount that ends in cents, a point and a comma cannot be taken for each other unnoticed.
	withCents   = regexp.MustCompile(`^\D*(\d{1,3}(,\d{3})+\.|\d{1,3}(\.\d{3})+,|\d+[.,])\d\d\D*$`)
	splitAmount = regexp.MustCompile(`^[-($]*(\d[\d,]*\.? \.?\d\d|\d{1,3} \d{1,2}[.,]\d\d)\)?$`)
	// misshapen matches an amount with one separator in two roles, or with a letter in place of a digit.
	misshapen = regexp.MustCompile(`^\D*\d{1,3}((\.\d{3})+\.|(,\d{3})+,)\d\d\D*$|\d[.,]{2}\d|^\d*/\d*\.\d\d$|` +
		`^[-($]*[\d,.]*(\d[,.]?[OoIlSB][,.]?\d|\d[.,]\d?[OoIl]|\b[OoIlS][\d,]*[.,]\d)[\d,.Oo]*$`)
)

// doubt says why a word may have been misread, or returns "".
func (m *marks) doubt(w word, page []word) string {
	if strings.ContainsRune(w.Text, ocr.Unknown) {
		return "it has a character that OCR does not know"
	}
	if !strings.ContainsFunc(w.Text, isDigit) {
		var sum float32
		for _, c := range w.characters {
			sum += c.Confidence
		}
		if len(w.characters) > 1 && sum < sureOfWord*float32(len(w.characters)) {
			return "it is hard to make out"
		}
		return ""
	}
	isSeparator := func(r rune) bool { return r == '.' || r == ',' }
	for i, c := range w.characters {
		matters := strings.ContainsAny(string([]rune{c.Rune, c.Rival}), "0123456789.,-") || i == 0 && c.Rune == '('
		harmless := isSeparator(c.Rune) &&
			(isSeparator(c.Rival) && withCents.MatchString(w.Text) || i == len(w.characters)-1) ||
			c.Rune == '0' && unicode.ToUpper(c.Rival) == 'O' && withCents.MatchString(w.Text)
		if c.Confidence < sureOfFigure && matters && !harmless {
			return "a character of the figure is hard to make out"
		}
		if c.Rune == '1' && m.onRule(point{c.X, centreOf(w.Rect).y}, w.Height()) {
			return "a ruled line may have been read as a 1"
		}
		if c.Skipped > maybeSkipped {
			return "a digit, point or sign may be missing"
		}
	}
	switch {
	case w.unreadInk:
		return "a character at one end may be missing"
	case misshapen.MatchString(w.Text):
		return "it does not have the form of a number"
	case slices.ContainsFunc(page, func(other word) bool { return w.runsInto(other) || other.runsInto(w) }):
		return "it may be one figure with its neighbour"
	case m.unreadDash(w, page):
		return "a mark beside it may be a minus sign"
	case m.unreadPoint(w):
		return "a mark in it may be a decimal point"
	}
	return ""
}

// runsInto reports whether two words look like one amount that has lost its point, or has been split in two.
func (w word) runsInto(next word) bool {
	size := w.Height()
	if gap := next.Left - w.Right; gap < -size/4 || gap > 0.6*size || math.Abs(next.Top-w.Top) > size/2 {
		return false
	}
	return splitAmount.MatchString(w.Text + " " + next.Text)
}

// widenToDashes takes in a dash at either end of a region. The detector often leaves a minus sign out.
func (m *marks) widenToDashes(r region, all []region) region {
	for _, dash := range m.dashes {
		centre := centreOf(dash)
		along, below := r.offset(centre)
		beyond := math.Abs(along) + dash.Width()/2 + r.height/4 - r.length/2
		if math.Abs(below) > r.height/5 || beyond <= 0 || beyond > 1.5*r.height ||
			!r.holds(centre) && slices.ContainsFunc(all, func(other region) bool { return other.holds(centre) }) {
			continue
		}
		r.centre, r.length = r.at(math.Copysign(beyond/2, along), 0), r.length+beyond
	}
	return r
}

// dashAlone returns the word for a region that holds only a dash. Scaled up to a line's height, it reads as anything.
func (m *marks) dashAlone(r region, size float64) (word, bool) {
	for _, dash := range m.dashes {
		at := centreOf(dash)
		if !r.holds(at) {
			continue
		}
		around := image.Rect(int(at.x-r.length/2), int(at.y-r.height/2), int(at.x+r.length/2), int(at.y+r.height/2))
		inked := shareOf(m.ink, around) * float64(around.Dx()*around.Dy())
		if inked <= 1.2*dash.Width()*dash.Height() {
			dash.Top, dash.Bottom = at.y-size/2, at.y+size/2
			return word{Word: layout.Word{Text: "-", Rect: dash}, characters: []ocr.Character{{Rune: '-', X: at.x}}}, true
		}
	}
	return word{}, false
}

// unreadDash looks in the picture itself for a dash beside a figure, which no word accounts for.
func (m *marks) unreadDash(w word, page []word) bool {
	size, middle := w.Height(), centreOf(w.Rect).y
	beside := layout.Rect{
		Left: w.Left - 1.2*size, Right: w.Right + 0.7*size, Top: middle - size/4, Bottom: middle + size/4,
	}
	return slices.ContainsFunc(m.dashes, func(dash layout.Rect) bool {
		at := centreOf(dash)
		return at.within(beside) && !slices.ContainsFunc(page, func(other word) bool { return other.accountsFor(at) })
	})
}

func (w word) accountsFor(dash point) bool {
	return dash.y > w.Top && dash.y < w.Bottom && slices.ContainsFunc(w.characters, func(c ocr.Character) bool {
		distance := math.Abs(c.X-dash.x) / w.Height()
		return distance < 0.25 || distance < 0.7 && strings.ContainsRune("-=+~", c.Rune)
	})
}

// isLeaderDot reports whether a lone mark is a dot among others of a leader, which the model often reads as a dash.
func (m *marks) isLeaderDot(w word) bool {
	if strings.Trim(w.Text, `-•"'`) != "" ||
		slices.ContainsFunc(m.dashes, func(dash layout.Rect) bool { return centreOf(dash).within(w.Rect) }) {
		return false
	}
	along, dots := layout.Rect{Left: w.Left - 3*w.Height(), Right: w.Right + 3*w.Height(), Top: w.Top, Bottom: w.Bottom}, 0
	for _, dot := range m.dots {
		if centreOf(dot).within(along) {
			dots++
		}
	}
	return dots > 2
}

// unreadPoint looks for a dot on the baseline between the digits of a figure that was read without one.
func (m *marks) unreadPoint(w word) bool {
	if strings.ContainsAny(w.Text, ".:") || len(w.characters) < 2 {
		return false
	}
	size, middle := w.Height(), centreOf(w.Rect).y
	first, last := w.characters[0], w.characters[len(w.characters)-1]
	baseline := layout.Rect{Left: first.X, Right: last.X, Top: middle + size/8, Bottom: middle + size/2}
	return slices.ContainsFunc(m.dots, func(dot layout.Rect) bool {
		at := centreOf(dot)
		return at.within(baseline) && !slices.ContainsFunc(w.characters, func(c ocr.Character) bool {
			return !isDigit(c.Rune) && math.Abs(c.X-at.x) < size/2
		})
	})
}
