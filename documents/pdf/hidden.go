package pdf

import (
	"image"
	"maps"
	"math"
	"slices"
	"unicode/utf8"

	"countersign/evidence/document"
)

// smallestText is the size in points below which text is a speck.
const smallestText = 2.0

// Why text cannot be seen.
const (
	offPage   = "outside the page"
	tiny      = "too small to read"
	unpainted = "drawn without ink"
	clipped   = "clipped away"
	covered   = "covered by something drawn over it"
	blends    = "in the colour of its background"
	inLayer   = "in a layer that is switched off"
)

func (w *word) hide(why string) { w.Doubt, w.Detail = document.Hidden, why }

// findHidden marks the words that a person cannot see. Most are plainly visible
// or plainly not. For the rest the page is drawn with them and without, and a
// word that changes no pixel is hidden, whatever the trick.
func (p *page) findHidden() {
	suspects := map[*word]string{}
	samples := map[handle]*word{} // PDFium does not say whether a form XObject is switched off
	for w := range pointers(p.words) {
		switch {
		case w.dropped:
		case !holds(p.bounds(), w.Rect):
			w.hide(offPage)
		case w.run.invisible:
			w.hide(unpainted)
		case w.run.size < smallestText || w.upright() && w.Width() < 0.3*float64(utf8.RuneCountInString(w.Text)-1):
			w.hide(tiny)
		default:
			if why := p.suspicion(w); why != "" {
				suspects[w] = why
			} else if w.run.form != 0 && samples[w.run.form] == nil && len(w.Text) > 1 {
				samples[w.run.form], suspects[w] = w, inLayer
			}
		}
	}
	parts := p.look(suspects)
	clear(suspects)
	for w := range pointers(p.words) {
		if sample := samples[w.run.form]; sample != nil && sample.Doubt == document.Hidden && w.Doubt != document.Hidden {
			suspects[w] = inLayer
		}
	}
	p.words = append(p.words, append(parts, p.look(suspects)...)...)
}

// suspicion returns why a word may be hidden, or "" if it surely is not.
func (p *page) suspicion(w *word) string {
	// cuts reports whether a rectangle may take in a glyph of the word.
	cuts := func(r rect) bool {
		both := intersection(r, w.Rect)
		return both.Width() > min(w.run.size/4, w.Width()/2) && both.Height() > w.Height()/3
	}
	if inside := intersection(w.run.clip, w.Rect); inside.Width() < w.Width()-w.run.size/3 || !holds(w.run.clip, w.Rect) {
		return clipped
	}
	visible := w.run.colour.standsOut(white)
	for _, s := range p.shapes.level(w.Rect) {
		switch {
		case !cuts(s.rect):
		case s.order > w.run.order:
			if !s.known || s.colour.a > 127 {
				return covered
			}
		case s.solid && s.Left <= w.Left+1 && s.Right >= w.Right-1:
			visible = w.run.colour.standsOut(s.colour)
		case s.known:
			visible = visible && (s.colour.a == 0 || w.run.colour.standsOut(s.colour))
		default:
			// Drawing a background that fills the page is slow, and dark text on one is the norm.
			visible = visible && w.run.colour.dark() && area(s.rect) > area(p.bounds())/2
		}
	}
	if !visible {
		return blends
	}
	if w.run.optional {
		return inLayer
	}
	return ""
}

// look hides the suspects that make no difference to the page. One that is
// partly hidden is dropped, and its parts are returned.
func (p *page) look(suspects map[*word]string) (parts []word) {
	if len(suspects) == 0 {
		return nil
	}
	var words []*word
	objects := map[handle]bool{}
	for w := range pointers(p.words) {
		if suspects[w] == "" {
			continue
		}
		words, objects[w.run.object] = append(words, w), true
		for i := w.from; w.mixed && i < w.to; i++ {
			objects[p.get("FPDFText_GetTextObject", p.chars, handle(i))] = true
		}
	}
	scale := p.probeScale()
	region := pixels(words[0].Rect, scale)
	for _, w := range words {
		region = region.Union(pixels(w.Rect, scale))
	}
	defer p.switchOff(slices.DeleteFunc(p.clearOf(words), func(o handle) bool { return objects[o] }))()
	with := p.draw(region, scale)
	defer p.switchOff(slices.Collect(maps.Keys(objects)))()
	without := p.draw(region, scale)
	shows := func(r rect) bool { return differ(with, without, pixels(r, scale)) }
	for _, w := range words {
		if why := suspects[w]; !shows(w.Rect) {
			w.hide(why)
		} else if w.upright() && w.Doubt == 0 && (why == covered || why == clipped) {
			parts = append(parts, p.divide(w, why, shows)...)
		}
	}
	return parts
}

// switchOff keeps objects from being drawn or read, until restore is called.
func (p *page) switchOff(objects []handle) (restore func()) {
	set := func(active handle) {
		for _, object := range objects {
			p.get("FPDFPageObj_SetIsActive", object, active)
		}
	}
	set(0)
	return func() { set(1) }
}

// clearOf returns the objects that lie among some words and touch none, and so need not be drawn to check them.
// PDFium itself skips those that lie further out, by the same bounds.
func (p *page) clearOf(words []*word) (objects []handle) {
	margin := 4 / p.probeScale() // pixels that ink may stray past an object's bounds
	index, all := &bands[rect]{height: p.height}, words[0].Rect
	for _, w := range words {
		index.add(w.Rect, w.Rect)
		all = all.Union(w.Rect)
	}
	var visit func(object handle, m matrix)
	visit = func(object handle, m matrix) {
		bounds := p.boundsOf(object, m)
		touches := func(r rect) bool { return gap(r, bounds) < margin }
		switch {
		case !touches(all):
		case p.get("FPDFPageObj_GetType", object) == formObject:
			m = p.matrixOf(object).then(m)
			for part := range p.partsOf(object) {
				visit(part, m)
			}
		case !slices.ContainsFunc(index.rows[index.row(bounds.Top-margin):index.row(bounds.Bottom+margin)+1],
			func(row []rect) bool { return len(row) > maxNeighbours || slices.ContainsFunc(row, touches) }):
			objects = append(objects, object)
		}
	}
	for object := range p.objects() {
		visit(object, p.frame)
	}
	return objects
}

// divide parts a word where some of its glyphs show and others do not.
func (p *page) divide(w *word, why string, shows func(rect) bool) (parts []word) {
	for i := w.from; i < w.to; i++ {
		g := p.glyph(i)
		if g.run == nil {
			continue
		}
		inner := g.Rect // clear of the neighbours' edges
		inner.Left, inner.Right = g.Left+g.Width()/5, g.Right-g.Width()/5
		if !shows(inner) {
			g.hide(why)
		}
		if n := len(parts); n > 0 && parts[n-1].Doubt == g.Doubt {
			parts[n-1].Rect, parts[n-1].to = parts[n-1].Union(g.Rect), g.to
		} else {
			parts = append(parts, g)
		}
	}
	if len(parts) < 2 {
		return nil
	}
	for part := range pointers(parts) {
		p.spell(part)
	}
	w.dropped = true
	return parts
}

// probeScale is in pixels for each point: enough for a full stop to show, and bounded for a huge page.
func (p *page) probeScale() float64 { return min(1.5, 2000/max(p.width, p.height)) }

func pixels(r rect, scale float64) image.Rectangle {
	return image.Rect(int(r.Left*scale), int(r.Top*scale), int(math.Ceil(r.Right*scale)), int(math.Ceil(r.Bottom*scale)))
}

func differ(a, b *image.RGBA, within image.Rectangle) bool {
	within = within.Intersect(a.Rect)
	for y := within.Min.Y; y < within.Max.Y; y++ {
		for i := a.PixOffset(within.Min.X, y); i < a.PixOffset(within.Max.X, y); i++ {
			if distance(int(a.Pix[i]), int(b.Pix[i])) > faint {
				return true
			}
		}
	}
	return false
}

// acceptOCRLayer reports whether the page is a scan with its text laid unseen
// over or under it. Those words count as read from the picture, except where it is blank.
func (p *page) acceptOCRLayer() bool {
	var layer []*word
	for w := range pointers(p.words) {
		if w.Doubt == document.Hidden && w.Detail != offPage && w.Detail != tiny && p.onPicture(w.Rect) {
			layer = append(layer, w)
		}
	}
	if 2*len(layer) <= len(p.words) || p.pictureShare() < largePicture {
		return false
	}
	scale := p.probeScale() / 1.5
	picture := p.draw(pixels(p.bounds(), scale), scale)
	layer = slices.DeleteFunc(layer, func(w *word) bool { return isBlank(picture, pixels(w.Rect, scale)) })
	for _, w := range layer {
		w.Doubt, w.Detail = 0, ""
		p.spell(w)
	}
	return len(layer) > 0
}

func isBlank(picture *image.RGBA, within image.Rectangle) bool {
	within = within.Intersect(picture.Rect)
	darkest, lightest := 255, 0
	for y := within.Min.Y; y < within.Max.Y; y++ {
		for x := within.Min.X; x < within.Max.X; x++ {
			green := int(picture.RGBAAt(x, y).G)
			darkest, lightest = min(darkest, green), max(lightest, green)
		}
	}
	return lightest-darkest <= faint
}
