package pdf

import (
	"bytes"
	"iter"
	"math"
	"strings"
)

// PDFium's types of page object.
const (
	textObject = iota + 1
	pathObject
	imageObject
	shadingObject
	formObject
)

// PDFium's text rendering modes that paint the outline only, or nothing.
const strokeMode, invisibleMode, strokeClipMode, clipMode = 1, 3, 5, 7

type colour struct{ r, g, b, a int }

var white = colour{255, 255, 255, 255}

// faint is the largest difference in a channel, out of 255, at which text cannot be read.
const faint = 24

// standsOut reports whether c is plainly visible on a background, with no need to draw it and look.
func (c colour) standsOut(on colour) bool {
	return max(distance(c.r, on.r), distance(c.g, on.g), distance(c.b, on.b))*c.a/255 > 2*faint
}

func (c colour) dark() bool { return c.a > 127 && c.r+c.g+c.b < 3*140 }

func distance(a, b int) int { return max(a-b, b-a) }

// A run is one text object: glyphs with one font, colour and baseline.
type run struct {
	object    handle
	order     int
	matrix    matrix
	size      float64
	direction int // in eighths of a clockwise turn
	font      font
	colour    colour
	invisible bool
	clip      rect
	optional  bool   // in a layer that may be switched off
	form      handle // the form XObject that holds it, if any
}

type font struct {
	bold    bool
	symbols map[rune]rune // for a font of symbols, what its codes show
}

// A shape is something that is painted over an area, and so may lie under or over text.
type shape struct {
	rect
	order  int
	colour colour
	known  bool // it has that one colour wherever it is painted
	solid  bool // and it fills its rectangle
	image  bool
}

// maxShapes is how many shapes of a page are kept. Past that, all its text is checked by drawing it.
const maxShapes = 5000

func (p *page) addShape(s shape) {
	if p.painted++; p.painted == maxShapes {
		s = shape{rect: p.bounds(), order: math.MaxInt}
	}
	if p.painted <= maxShapes {
		p.shapes.add(s.rect, &s)
	}
}

// A scope is where objects are drawn: the page, or a form XObject on it.
type scope struct {
	matrix   matrix
	clip     rect
	optional bool
	form     handle
}

// objects yields what the page draws, in order.
func (p *page) objects() iter.Seq[handle] {
	return p.list("FPDFPage_CountObjects", "FPDFPage_GetObject", p.handle)
}

// partsOf yields what a form XObject draws.
func (p *page) partsOf(form handle) iter.Seq[handle] {
	return p.list("FPDFFormObj_CountObjects", "FPDFFormObj_GetObject", form)
}

func (p *page) walkPage() {
	for object := range p.objects() {
		p.walk(object, scope{matrix: p.frame, clip: p.bounds()})
	}
}

func (p *page) walk(object handle, in scope) {
	p.drawn++
	kind := p.get("FPDFPageObj_GetType", object)
	in.clip = p.clipOf(object, in)
	in.optional = in.optional || p.inLayer(object)
	switch kind {
	case textObject:
		p.addRun(object, in)
	case pathObject:
		p.addPath(object, in)
	case imageObject, shadingObject:
		r := intersection(p.boundsOf(object, in.matrix), in.clip)
		switch {
		case area(r) == 0:
		case min(r.Width(), r.Height()) <= thin:
			p.lines = append(p.lines, line{r, p.drawn, true})
		case max(r.Width(), r.Height()) <= largestTick:
			p.marks = append(p.marks, r)
			fallthrough
		default:
			p.addShape(shape{rect: r, order: p.drawn, image: kind == imageObject})
			if kind == imageObject {
				p.images = append(p.images, r)
			}
		}
	case formObject:
		in.matrix, in.form = p.matrixOf(object).then(in.matrix), object
		for part := range p.partsOf(object) {
			p.walk(part, in)
		}
	}
}

func (p *page) matrixOf(object handle) matrix {
	p.get("FPDFPageObj_GetMatrix", object, p.out)
	return p.floats()
}

func (p *page) boundsOf(object handle, m matrix) rect {
	p.get("FPDFPageObj_GetBounds", object, p.out, p.out+4, p.out+8, p.out+12)
	b := p.floats()
	return m.around(b[0], b[1], b[2], b[3])
}

// colourOf calls a function that gives an object's fill or stroke colour. An unknown colour is transparent.
func (p *page) colourOf(name string, object handle) colour {
	if p.get(name, object, p.out, p.out+4, p.out+8, p.out+12) == 0 {
		return colour{}
	}
	c := p.results()
	return colour{int(c[0]), int(c[1]), int(c[2]), int(c[3])}
}

// maxClipPoints is how many points of a clipping path are measured. A longer one is taken to clip nothing.
const maxClipPoints = 32

// clipOf returns the bounds of what an object may paint.
func (p *page) clipOf(object handle, in scope) rect {
	clip := p.get("FPDFPageObj_GetClipPath", object)
	for i := range p.count("FPDFClipPath_CountPaths", clip) {
		points := p.count("FPDFClipPath_CountPathSegments", clip, handle(i))
		if points <= 0 || points > maxClipPoints {
			continue
		}
		at := func(j int) rect {
			return p.pointOf(p.get("FPDFClipPath_GetPathSegment", clip, handle(i), handle(j)), in.matrix)
		}
		bounds := at(0)
		for j := 1; j < points; j++ {
			bounds = bounds.Union(at(j))
		}
		in.clip = intersection(in.clip, bounds)
	}
	return in.clip
}

func (p *page) pointOf(segment handle, m matrix) rect {
	p.get("FPDFPathSegment_GetPoint", segment, p.out, p.out+4)
	at := p.floats()
	return m.point(at[0], at[1])
}

func (p *page) inLayer(object handle) bool {
	const name = "O\x00C\x00\x00\x00" // in UTF-16
	for i := range p.count("FPDFPageObj_CountMarks", object) {
		mark := p.get("FPDFPageObj_GetMark", object, handle(i))
		p.get("FPDFPageObjMark_GetName", mark, p.out+4, handle(len(name)), p.out)
		if int(p.results()[0]) == len(name) && string(p.bytes(p.out+4, len(name))) == name {
			return true
		}
	}
	return false
}

func (p *page) addRun(object handle, in scope) {
	r := &run{object: object, order: p.drawn, clip: in.clip, optional: in.optional, form: in.form}
	r.matrix = p.matrixOf(object).then(in.matrix)
	p.get("FPDFTextObj_GetFontSize", object, p.out)
	size := p.floats()[0]
	// The height is measured across the baseline, so that slanting does not add to it.
	m := r.matrix
	r.size = math.Abs(size*(m[0]*m[3]-m[1]*m[2])) / max(math.Hypot(m[0], m[1]), 1e-9)
	r.direction = int(math.Round(math.Atan2(size*m[1], size*m[0])/(math.Pi/4))) & 7
	if r.direction%2 == 0 {
		p.facing[r.direction/2]++
	}
	r.font = p.fontOf(p.get("FPDFTextObj_GetFont", object))
	switch p.get("FPDFTextObj_GetTextRenderMode", object) {
	case invisibleMode, clipMode:
		r.invisible = true
	case strokeMode, strokeClipMode:
		r.colour = p.colourOf("FPDFPageObj_GetStrokeColor", object)
	default:
		r.colour = p.colourOf("FPDFPageObj_GetFillColor", object)
	}
	p.runs[object] = r
}

func (p *page) fontOf(h handle) font {
	f, known := p.fonts[h]
	if known {
		return f
	}
	clear(p.bytes(p.out, scratchSize))
	p.get("FPDFFont_GetBaseFontName", h, p.out, scratchSize)
	raw, _, _ := bytes.Cut(p.bytes(p.out, scratchSize), []byte{0})
	name := strings.ToLower(strings.NewReplacer(" ", "", "-", "").Replace(string(raw)))
	f.bold = strings.Contains(name, "bold") || strings.Contains(name, "black") || strings.HasSuffix(name, "bd")
	for _, s := range symbolFonts {
		if strings.Contains(name, s.name) {
			f.symbols = s.shows
			break
		}
	}
	p.fonts[h] = f
	return f
}
