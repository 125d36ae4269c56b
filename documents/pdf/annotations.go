package pdf

import (
	"math"
	"slices"
	"strings"

	"countersign/documents/build"
	"countersign/documents/layout"
)

// PDFium's subtypes of annotation.
const (
	stickyNote, link, freeText, lineNote = 1, 2, 3, 4
	highlight, underline, squiggly       = 9, 10, 11
	strikeOut, ink, popup, widget        = 12, 15, 16, 20
)

// The flags of an annotation that keep it off the screen.
const hiddenFlag, noViewFlag = 1 << 1, 1 << 5

const maxAnnotations = 5000 // on a page

// An annotation is a form field, or something that was added on top of a page, and that may show text.
type annotation struct {
	rect
	value  string // of a field, or the contents of a note
	hidden string // why it is not shown
	field  *field
}

// annotations notes what the page's annotations cover, strike out and tick, and returns those that may have text.
func (p *page) annotations() (found []annotation, err error) {
	count := p.count("FPDFPage_GetAnnotCount", p.handle)
	if count > maxAnnotations {
		return nil, build.Refuse(build.CodeTooLarge,
			"A page of the PDF has %d fields and notes, and the limit is %d. Print it to a new PDF.", count, maxAnnotations)
	}
	for i := range count {
		note := p.do("FPDFPage_GetAnnot", p.handle, handle(i))
		if note == 0 {
			continue
		}
		if a, ok := p.annotation(note); ok {
			found = append(found, a)
		}
		p.get("FPDFPage_CloseAnnot", note)
	}
	return found, nil
}

func (p *page) annotation(note handle) (a annotation, hasText bool) {
	subtype := p.get("FPDFAnnot_GetSubtype", note)
	if subtype == link || subtype == popup {
		return a, false
	}
	p.get("FPDFAnnot_GetRect", note, p.out)
	b := p.floats()
	a.rect = p.frame.around(b[0], b[1], b[2], b[3])
	switch subtype {
	case widget:
		a.field, a.value = p.field(note)
	case freeText, stickyNote:
		a.value = p.entry(note, "Contents")
	}
	a.value = strings.Join(strings.Fields(strings.ToValidUTF8(strings.ReplaceAll(a.value, "\x00", ""), "")), " ")
	switch flags := p.get("FPDFAnnot_GetFlags", note); {
	case flags&(hiddenFlag|noViewFlag) != 0 || area(intersection(a.rect, p.bounds())) == 0:
		p.get("FPDFAnnot_SetFlags", note, flags|hiddenFlag) // flattening knows only this one
		a.hidden = "in a field or note that is not shown"
		return a, true
	case subtype == stickyNote:
		a.hidden = "in a comment"
		return a, true
	}
	const onTop = math.MaxInt
	switch subtype {
	case underline, squiggly:
		return a, false
	case strikeOut:
		for _, r := range p.quads(note, a.rect) {
			_, y := centre(r)
			p.lines = append(p.lines, line{rect{Left: r.Left, Top: y, Right: r.Right, Bottom: y}, onTop, false})
		}
		return a, false
	case ink, lineNote:
		p.lines = append(p.lines, line{a.rect, onTop, false})
		if max(a.Width(), a.Height()) <= 1.5*largestTick {
			p.marks = append(p.marks, a.rect)
		}
	}
	p.addShape(shape{rect: a.rect, order: onTop})
	return a, subtype != highlight && subtype != ink && subtype != lineNote
}

func (p *page) entry(note handle, key string) string {
	return p.text("FPDFAnnot_GetStringValue", note, p.key(key))
}

// quads returns the lines of text that a markup annotation is on.
func (p *page) quads(note handle, whole rect) (quads []rect) {
	for i := range min(p.count("FPDFAnnot_CountAttachmentPoints", note), maxNeighbours) {
		p.get("FPDFAnnot_GetAttachmentPoints", note, handle(i), p.out)
		q := p.floats() // three of the four corners
		quads = append(quads, p.frame.point(q[0], q[1]).Union(p.frame.point(q[2], q[3])).Union(p.frame.point(q[4], q[5])))
	}
	if quads == nil {
		return []rect{whole}
	}
	return quads
}

// addAnnotations adds the words and tick boxes that annotations show.
func (p *page) addAnnotations(index int, notes []annotation) error {
	var shown []word
	if slices.ContainsFunc(notes, func(a annotation) bool { return a.hidden == "" && (a.field == nil || a.field.drawn) }) {
		var err error
		if shown, err = p.appearances(index); err != nil {
			return err
		}
	}
	within := &bands[*word]{height: p.height}
	for w := range pointers(shown) {
		w.Entry = true
		within.add(rect{Top: w.Bottom - w.Height()/2, Bottom: w.Bottom - w.Height()/2}, w)
	}
	for _, a := range notes {
		var own []*word
		for row := within.row(a.Top); row <= within.row(a.Bottom); row++ {
			for _, w := range within.rows[row] {
				if !w.dropped && holds(a.rect, w.Rect) {
					own = append(own, w)
				}
			}
		}
		slices.SortFunc(own, func(a, b *word) int { return a.from - b.from })
		switch {
		case a.hidden != "":
			if w := a.asWord(); a.value != "" {
				w.hide(a.hidden)
				p.words = append(p.words, w)
			}
		case a.field != nil:
			p.words = append(p.words, a.fieldWords(own)...)
		case len(own) == 0 && a.value != "":
			p.words = append(p.words, a.asWord())
		}
	}
	p.words = append(p.words, shown...)
	return nil
}

// asWord sets an annotation's value in its rectangle, as a viewer would.
func (a annotation) asWord() word {
	size := min(max(0.7*a.Height(), smallestText), 10)
	top := a.Top + min((a.Height()-size)/2, size)
	right := min(a.Right, a.Left+1+size/2*float64(len(a.value)))
	return word{Word: layout.Word{Text: a.value, Entry: true,
		Rect: rect{Left: a.Left + 1, Top: top, Right: right, Bottom: top + size}}}
}

// appearances returns the words that the page's annotations draw. PDFium gives
// text only for a page's content, so they are flattened into a second copy of
// it. Flattening loses what a page inherits, so nothing else is read from that copy.
func (p *page) appearances(index int) ([]word, error) {
	const flattened = 1
	for _, set := range []string{"FPDFPage_SetMediaBox", "FPDFPage_SetCropBox"} {
		p.get(set, p.handle, float(p.box[0]), float(p.box[3]), float(p.box[2]), float(p.box[1]))
	}
	if p.do("FPDFPage_Flatten", p.handle, 0) != flattened {
		return nil, nil
	}
	flat := p.load(index)
	defer flat.close()
	objects := slices.Collect(flat.objects())
	last := len(objects) - 1
	if last < 0 || flat.get("FPDFPageObj_GetType", objects[last]) != formObject {
		return nil, nil
	}
	restore := flat.switchOff(objects[:last])
	flat.drawn = p.drawn
	flat.walk(objects[last], scope{matrix: flat.frame, clip: flat.bounds()})
	for _, r := range flat.runs {
		r.form = 0 // an appearance is not a layer
	}
	if err := flat.readWords(); err != nil {
		return nil, err
	}
	restore()
	flat.findHidden()
	return flat.words, nil
}
