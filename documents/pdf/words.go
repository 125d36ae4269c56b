package pdf

import (
	"math"
	"unicode"
	"unicode/utf16"

	"countersign/documents/build"
	"countersign/documents/layout"
	"countersign/evidence/document"
)

// Distances in sizes of the font.
const (
	ascent        = 0.8
	touching      = 0.1 // between glyphs with no space between them
	widestDigit   = 0.7
	letterSpacing = 0.45 // between glyphs that PDFium takes for one word

	// On average, from glyph to glyph of a word that has no gaps and is drawn in order.
	narrowestAdvance, widestAdvance = 0.2, 0.8
)

// A word is glyphs with no space between them, or a form's value or tick box.
type word struct {
	layout.Word
	run      *run // of its first glyph; nil if it was not drawn as text
	from, to int  // among the page's characters
	mixed    bool // its glyphs are in several runs
	dropped  bool
}

func (w *word) upright() bool { return w.run == nil || w.run.direction == 0 }

// readWords finds the words of the runs that have been walked, in the order in which they are drawn.
func (p *page) readWords() error {
	if len(p.runs) == 0 {
		return nil
	}
	p.chars = p.need(p.do("FPDFText_LoadPage", p.handle))
	count := p.count("FPDFText_CountChars", p.chars)
	if count > maxPageChars {
		return build.Refuse(build.CodeTooLarge,
			"A page of the PDF has %d characters and the limit is %d. Export it with smaller pages.", count, maxPageChars)
	}
	p.readCodes(count)
	p.words = make([]word, 0, count/5)
	reach := -1.0 // how far away the last word's next glyph may be; negative after a space
	for from := 0; from < count; {
		to := from
		for to < count && !unicode.IsSpace(p.codes[to]) {
			to++
		}
		if to > from {
			p.addGlyphs(from, to, reach)
			from, reach = to, touching
			continue
		}
		// A line break is PDFium's own guess, which on some pages follows every glyph.
		// And a space that takes no room does not part a figure.
		if p.codes[from] != '\r' && p.codes[from] != '\n' && !p.mayBeInFigure(from) {
			reach = -1
		}
		from++
	}
	for w := range pointers(p.words) {
		p.spell(w)
	}
	return nil
}

// mayBeInFigure reports whether a space stands between digits that may touch. Their boxes alone do not tell,
// because those of a font that is not embedded take in the ink of its stand-in, which may be wider.
func (p *page) mayBeInFigure(space int) bool {
	if space == 0 || space+1 == len(p.codes) || !isFigurePart(p.codes[space-1]) || !isFigurePart(p.codes[space+1]) {
		return false
	}
	before, after := p.glyph(space-1), p.glyph(space+1)
	return before.run == nil || before.run != after.run || after.Left-before.Left < widestDigit*before.run.size
}

func isFigurePart(r rune) bool { return r >= '0' && r <= '9' || r == '.' || r == ',' }

func (p *page) readCodes(count int) {
	// One call is far quicker than one for each index, but it leaves out control characters.
	buffer := p.alloc(2*count + 2)
	defer p.get("free", buffer)
	p.codes = make([]rune, count)
	if count > 0 && int(p.do("FPDFText_GetText", p.chars, 0, handle(count), buffer)) == count+1 {
		for i, unit := range p.units(buffer, count) {
			p.codes[i] = rune(unit)
		}
	} else {
		for i := range p.codes {
			p.codes[i] = rune(p.get("FPDFText_GetUnicode", p.chars, handle(i)))
		}
	}
	// Blanks to write on and leaders part words as spaces do.
	for from, to := 0, 0; from < count; from = to {
		for to < count && p.codes[to] == p.codes[from] {
			to++
		}
		if code := p.codes[from]; code == '_' && to-from >= 2 || code == '.' && to-from >= 4 {
			for i := from; i < to; i++ {
				p.codes[i] = ' '
			}
		}
	}
}

// addGlyphs adds characters that have no space between them. Most are one word
// of one run, and then only the first and the last are looked at.
func (p *page) addGlyphs(from, to int, reach float64) {
	first := p.glyph(from)
	if first.run != nil && to-from == 1 {
		p.add(first, reach)
		return
	}
	if last := p.glyph(to - 1); first.run != nil && first.run == last.run {
		advance := (last.Left - first.Left) / first.run.size / float64(to-from-1)
		if !first.upright() || advance > narrowestAdvance && advance < widestAdvance {
			first.Rect, first.to = first.Union(last.Rect), to
			p.add(first, reach)
			return
		}
	}
	for i := from; i < to; i++ {
		if g := p.glyph(i); g.run != nil {
			p.add(g, reach)
			reach = letterSpacing
		}
	}
}

// glyph returns one character as a word. It has no run if PDFium made it up.
func (p *page) glyph(index int) word {
	r := p.runs[p.get("FPDFText_GetTextObject", p.chars, handle(index))]
	if r == nil {
		return word{}
	}
	p.get("FPDFText_GetLooseCharBox", p.chars, handle(index), p.out)
	b := p.floats()
	g := word{Word: layout.Word{Rect: p.frame.around(b[0], b[1], b[2], b[3]), Bold: r.font.bold}, run: r, from: index,
		to: index + 1}
	if r.direction != 0 {
		return g
	}
	// Fonts state their heights loosely, so the size decides, unless the font has a scale of its own.
	flattest := 8.0
	if !isWritten(string(p.codes[index])) {
		flattest = 30 // in a font that states no height, the box of a full stop or a minus is only its ink
	}
	if r.size < g.Height()/3 || r.size > g.Height()*flattest && g.Height() > 0 {
		r.size = g.Height()
	}
	baseline := r.matrix[5]
	if r.matrix[0] != 0 {
		baseline += (g.Left - r.matrix[4]) * r.matrix[1] / r.matrix[0]
	}
	if baseline > g.Top-r.size && baseline < g.Bottom+r.size { // not so in vertical writing
		g.Top, g.Bottom = baseline-ascent*r.size, baseline+(1-ascent)*r.size
	}
	return g
}

// add puts glyphs at the end of the last word if they go on from it, and else starts a word.
func (p *page) add(g word, reach float64) {
	if n := len(p.words); n > 0 && reach > 0 {
		if last := &p.words[n-1]; p.continues(last, &g, reach) {
			last.Rect, last.to, last.mixed = last.Union(g.Rect), g.to, last.mixed || last.run != g.run
			return
		}
	}
	p.words = append(p.words, g)
}

func (p *page) continues(last, g *word, reach float64) bool {
	a, b := last.run, g.run
	if a.direction != b.direction || gap(last.Rect, g.Rect) > reach*b.size {
		return false
	}
	if a == b || !g.upright() {
		return true
	}
	// A raised or smaller figure is a footnote's mark or cents: 520¹ is not 5201.
	letters := unicode.IsLetter(p.codes[last.to-1]) && unicode.IsLetter(p.codes[g.from])
	alike := a.invisible == b.invisible && a.colour == b.colour && a.optional == b.optional &&
		a.font.symbols == nil && b.font.symbols == nil && math.Abs(last.Bottom-g.Bottom) < 0.2*b.size
	if letters { // those of a ligature share one box
		return alike && g.Left > last.Right-b.size
	}
	return alike && g.Left > last.Right-b.size/3 && min(a.size, b.size) > 0.85*max(a.size, b.size)
}

// spell sets a word's text from its characters.
func (p *page) spell(w *word) {
	var buffer [32]rune
	text, readable := buffer[:0], true
	for _, code := range p.codes[w.from:w.to] {
		switch n := len(text); {
		case unicode.IsSpace(code) || code == '\u200B' || code == '\uFEFF':
			continue
		case w.run.font.symbols != nil:
			code = symbol(w.run.font.symbols, code)
		case code == 0xF0B7 || code == 0xF0A7: // Word's bullets, whatever name their fonts were given
			code = '•'
		case code == 2 || code == 0xFFFE || code == '\u00AD':
			// PDFium's marks for a hyphen that ends a line, and a soft hyphen, which a PDF always draws.
			code = '-'
		case n > 0 && utf16.IsSurrogate(text[n-1]):
			text, code = text[:n-1], utf16.DecodeRune(text[n-1], code)
		case code < ' ' || code > '~' && (unicode.IsControl(code) || unicode.Is(unicode.Co, code) || code == '\uFFFD'):
			readable = false
		}
		text = append(text, code)
	}
	w.Text, w.dropped = string(text), len(text) == 0
	if w.run.font.symbols == nil && w.Text != "•" &&
		(!readable || p.get("FPDFText_HasUnicodeMapError", p.chars, handle(w.from)) == 1) {
		w.Text, w.Doubt = string(unicode.ReplacementChar), document.Undecodable
	}
}

// symbolFonts draw boxes and ticks for codes that stand for letters, or for nothing, in Unicode.
var symbolFonts = []struct {
	name  string
	shows map[rune]rune
}{
	{"wingdings2", map[rune]rune{
		0x4F: '✗', 0x50: '✓', 0x51: '☒', 0x52: '☑', 0x53: '☒', 0x54: '☒', 0x2A: '☐', 0x30: '☐', 0x35: '☐', 0x81: '○',
		0xA3: '☐',
	}},
	{"wingdings3", map[rune]rune{}},
	{"materialicons", map[rune]rune{0xE834: '☑', 0xE835: '☐', 0xE836: '○', 0xE837: '◉', 0xE5CA: '✓', 0xE15B: '-'}},
	{"fontawesome", map[rune]rune{
		0xF046: '☑', 0xF14A: '☑', 0xF096: '☐', 0xF0C8: '☐', 0xF10C: '○', 0xF111: '○', 0xF192: '◉', 0xF00C: '✓', 0xF068: '-',
	}},
	{"wingdings", map[rune]rune{
		0x6F: '☐', 0x70: '☐', 0x71: '☐', 0x72: '☐', 0xA8: '☐', 0x6D: '○', 0xA1: '○', 0xA4: '◉', 0x6C: '●', 0x6E: '■',
		0x78: '☒', 0xFB: '✗', 0xFC: '✓', 0xFD: '☒', 0xFE: '☑',
	}},
	{"dingbats", map[rune]rune{
		'3': '✓', '4': '✓', '5': '✗', '6': '✗', '7': '✗', '8': '✗', 'l': '●', 'm': '○', 'n': '■',
		'o': '☐', 'p': '☐', 'q': '☐', 'r': '☐',
	}},
}

// symbol returns what a symbol font shows for a code. Any other sign than a box or a tick is a bullet.
func symbol(shows map[rune]rune, code rune) rune {
	if code > 0xFF && !unicode.Is(unicode.Co, code) {
		return code
	}
	for _, key := range []rune{code, code & 0xFF} { // a font of one byte may be moved to the private area
		if shown, known := shows[key]; known {
			return shown
		}
	}
	return '•'
}
