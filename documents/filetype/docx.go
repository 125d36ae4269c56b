package filetype

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"countersign/documents/build"
	"countersign/documents/outline"
)

// Wingdings draws tick boxes for these codes.
var symbolTicks = map[string]bool{
	"F0FE": true, "F0FD": true, "F078": true, "F0FC": true, "F052": true, "F053": true, "F054": true, "F051": true,
	"F0A8": false, "F06F": false, "F070": false, "F071": false, "F072": false, "F0A3": false, "F0A1": false,
}

type docxReader struct {
	flow
	styles   map[string]*element
	defaults *element
	err      error
}

// A setting is what the elements around a run say about it.
type setting struct {
	veil       veil
	background *colour // nil if it is not known
	style      string  // of the paragraph
}

// DOCX reads a Word document as it looks with its tracked changes accepted: headers, body, notes, then footers.
func DOCX(data []byte, b *build.Builder) error {
	parts, err := openArchive(data, "DOCX")
	if err == nil {
		err = readDOCX(parts, b)
	}
	return asRefusal("DOCX", err)
}

func asRefusal(kind string, err error) error {
	if _, refused := errors.AsType[*build.Error](err); err == nil || refused {
		return err
	}
	return damaged(kind, err)
}

func readDOCX(parts archive, b *build.Builder) error {
	main, related, err := parts.mainPart()
	if err != nil {
		return err
	}
	r := docxReader{flow: flow{b: b}, styles: map[string]*element{}}
	load := func(name string) *element {
		root, err := parts.tree(name)
		r.err = errors.Join(r.err, err)
		return root
	}
	root, styles := load(main), load(targetOf(related, "styles"))
	if r.err == nil && root.child("body") == nil {
		return errors.New("it has no body")
	}
	for _, style := range styles.all("style") {
		r.styles[style.attr("styleId")] = style
	}
	r.defaults = styles.child("docDefaults", "rPrDefault")
	page := setting{background: &white}.shaded(root.child("background").attr("color"))
	margins := func(reference string) {
		var done []string
		for _, ref := range root.find(reference) {
			if name := targetOf(related, ref.attr("id")); !slices.Contains(done, name) {
				done = append(done, name)
				r.children(load(name), page)
			}
		}
	}
	margins("headerReference")
	r.children(root.child("body"), page)
	for _, kind := range []string{"footnote", "endnote"} {
		cited := map[string]bool{}
		for _, ref := range root.find(kind + "Reference") {
			cited[ref.attr("id")] = true
		}
		for _, note := range load(targetOf(related, kind+"s")).all(kind) {
			if cited[note.attr("id")] {
				r.add(noteMark(note)+" "+r.cell(func() { r.children(note, page) }), veil{})
				r.endParagraph()
			}
		}
	}
	margins("footerReference")
	r.children(load(targetOf(related, "comments")), setting{veil: hidden("a comment in the margin")})
	r.flush()
	return r.err
}

func noteMark(e *element) string { return "[" + e.XMLName.Local[:1] + e.attr("id") + "]" }

// find returns the elements of a name at any depth.
func (e *element) find(name string) (found []*element) {
	if e == nil {
		return nil
	}
	for _, child := range e.Children {
		if child.XMLName.Local == name {
			found = append(found, child)
		} else {
			found = append(found, child.find(name)...)
		}
	}
	return found
}

func (s setting) shaded(fill string) setting {
	if c, ok := hexColour(fill); ok {
		s.background = &c
	}
	return s
}

// styled returns a property from a style or those that it is based on.
func (r *docxReader) styled(id string, path ...string) *element {
	for depth := 0; depth < 10 && r.styles[id] != nil; depth++ {
		if found := r.styles[id].child(path...); found != nil {
			return found
		}
		id = r.styles[id].child("basedOn").attr("val")
	}
	return nil
}

func (r *docxReader) children(e *element, s setting) {
	if e == nil {
		return
	}
	for _, child := range e.Children {
		r.element(child, s)
	}
}

func (r *docxReader) element(e *element, s setting) {
	switch e.XMLName.Local {
	case "p":
		r.paragraph(e, s)
	case "r":
		r.run(e, s)
	case "tbl":
		r.wordTable(e, s)
	case "del", "moveFrom":
		s.veil = veil{struckOut.doubt, "a tracked deletion"}
		r.children(e, s)
	case "sdt":
		if box := e.child("sdtPr", "checkbox"); box != nil && len(e.find("p")) == 0 {
			r.addTick(box.child("checked").on(), s.veil)
		} else if !e.child("sdtPr", "showingPlcHdr").on() { // a prompt, such as "Click to enter", is no value
			r.children(e.child("sdtContent"), s)
		}
	case "txbxContent":
		r.endParagraph()
		r.children(e, s)
	case "wsp", "shape", "rect": // a text box, which may have a fill of its own
		if e.child("spPr", "solidFill") != nil || e.child("style", "fillRef") != nil || e.attr("fillcolor") != "" {
			s.background = nil
		}
		r.children(e, s.shaded(e.child("spPr", "solidFill", "srgbClr").attr("val")))
	case "pPr", "rPr", "tcPr", "sectPr", "Fallback": // the last repeats its sibling for old programs
	default:
		r.children(e, s)
	}
}

func (r *docxReader) paragraph(p *element, s setting) {
	s.style = p.child("pPr", "pStyle").attr("val")
	s = s.shaded(r.styled(s.style, "pPr", "shd").attr("fill")).shaded(p.child("pPr", "shd").attr("fill"))
	name := strings.ToLower(r.styles[s.style].child("name").attr("val"))
	content := func() { r.children(p, s) }
	if level, err := strconv.Atoi(strings.TrimPrefix(name, "heading ")); err == nil {
		r.heading(min(max(level, 1), 5)+1, content)
	} else if name == "title" {
		r.heading(1, content)
	} else {
		content()
	}
	r.endParagraph()
}

func (r *docxReader) run(run *element, s setting) {
	property := func(name string) *element {
		for _, found := range []*element{
			run.child("rPr", name), r.styled(run.child("rPr", "rStyle").attr("val"), "rPr", name),
			r.styled(s.style, "rPr", name),
		} {
			if found != nil {
				return found
			}
		}
		return r.defaults.child("rPr", name)
	}
	s = s.shaded(property("shd").attr("fill"))
	if highlight, _, ok := cssColour(property("highlight").attr("val")); ok {
		s.background = &highlight
	}
	ink, coloured := hexColour(property("color").attr("val"))
	switch size := property("sz").number("val"); {
	case s.veil != veil{}:
	case property("vanish").on() || property("specVanish").on():
		s.veil = hidden("formatted as hidden")
	case coloured && s.background != nil && ink.blendsInto(*s.background):
		s.veil = hidden(sameColour)
	case size > 0 && size <= 4: // half points
		s.veil = hidden("too small to read")
	case property("strike").on() || property("dstrike").on():
		s.veil = struckOut
	}
	add := r.add
	if property("vertAlign").attr("val") == "superscript" {
		add = r.addRaised
	}
	for _, e := range run.Children {
		r.runContent(e, s, add)
	}
}

func (r *docxReader) runContent(e *element, s setting, add func(string, veil)) {
	switch e.XMLName.Local {
	case "t", "delText":
		add(e.Text, s.veil)
	case "tab", "ptab":
		add("\t", s.veil)
	case "br", "cr":
		add("\n", s.veil)
	case "noBreakHyphen":
		add("-", s.veil)
	case "footnoteReference", "endnoteReference":
		add(noteMark(e), s.veil)
	case "sym":
		if code := strings.ToUpper(e.attr("char")); strings.HasPrefix(e.attr("font"), "Wingdings") {
			if ticked, isBox := symbolTicks[code]; isBox {
				r.addTick(ticked, s.veil)
			}
		} else if strings.HasSuffix(code, "02D") || code == "2212" {
			add("-", s.veil)
		}
	case "fldChar":
		if box := e.child("ffData", "checkBox"); box != nil {
			r.addTick(box.child("checked").on() || box.child("checked") == nil && box.child("default").on(), s.veil)
		}
		list := e.child("ffData", "ddList")
		if entries, chosen := list.all("listEntry"), list.child("result").number("val"); 0 <= chosen &&
			chosen < len(entries) {
			add(entries[chosen].attr("val"), s.veil)
		}
	default:
		r.element(e, s)
	}
}

func (r *docxReader) wordTable(table *element, s setting) {
	s = s.shaded(table.child("tblPr", "shd").attr("fill"))
	lines, style := table.find("tr"), table.child("tblPr", "tblStyle").attr("val")
	isLayout := r.inCell > 0 || len(table.find("tbl")) > 0 ||
		!slices.ContainsFunc(lines, func(tr *element) bool { return len(tr.find("tc")) > 1 })
	if !isLayout {
		r.flush()
	}
	var rows [][]outline.Cell
	headerRows := 0
	for _, tr := range lines {
		row, rowSetting := make([]outline.Cell, min(max(tr.child("trPr", "gridBefore").number("val"), 0), maxSpan)), s
		if !r.hasRoomFor(len(row)) {
			return
		}
		if len(rows) == 0 && len(r.styles[style].find("shd")) > 0 {
			rowSetting.background = nil // the table's style shades its header
		}
		if tr.child("trPr", "del") != nil {
			rowSetting.veil = veil{struckOut.doubt, "a tracked deletion"}
		}
		for _, tc := range tr.find("tc") {
			content := func() { r.children(tc, rowSetting.shaded(tc.child("tcPr", "shd").attr("fill"))) }
			if isLayout {
				content()
				continue
			}
			cell, merge := outline.Cell{Text: r.cell(content)}, tc.child("tcPr", "vMerge")
			if merge != nil && merge.attr("val") != "restart" && len(rows) > 0 && len(row) < len(rows[len(rows)-1]) {
				cell = repeated(rows[len(rows)-1][len(row)])
			}
			row = append(row, cell)
			span := min(max(tc.child("tcPr", "gridSpan").number("val"), 1), 63)
			if !r.hasRoomFor(span) {
				return
			}
			for range span - 1 {
				row = append(row, outline.Cell{Merged: true})
			}
		}
		if headerRows == len(rows) && tr.child("trPr", "tblHeader").on() {
			headerRows++
		}
		rows = append(rows, row)
	}
	if !isLayout {
		r.err = errors.Join(r.err, r.table("", headerRows, rows))
	}
}

func (r *docxReader) hasRoomFor(cells int) bool {
	err := r.countCells(cells, maxTags)
	r.err = cmp.Or(r.err, err)
	return err == nil
}
