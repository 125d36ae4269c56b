package filetype

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"countersign/documents/build"
	"countersign/documents/outline"
)

const (
	maxTags        = 1_000_000  // of a file that is held as a tree
	maxRuleMatches = 50_000_000 // tags times style rules
	maxSpan        = 200        // rows or columns of one cell
)

var (
	blockTags = setOf(`address article aside blockquote body caption center dd details dialog div dl dt fieldset
		figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol p pre section summary
		table td th tr ul`)
	unreadTags = setOf("head script style noscript title iframe object datalist noembed noframes video audio canvas")

	tableSelector  = cascadia.MustCompile("table")
	styleSelector  = cascadia.MustCompile("style:not([media=print])")
	linkSelector   = cascadia.MustCompile("link[rel=stylesheet]")
	optionSelector = cascadia.MustCompile("option")
	whiteSpace     = regexp.MustCompile(`[ \t\r\n\f\x{A0}]+`)
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

type htmlReader struct {
	flow
	rules []styleRule
	err   error
}

// HTML reads a page as a desktop browser shows it without running its scripts or fetching anything.
func HTML(text string, b *build.Builder) error {
	tags := strings.Count(text, "<")
	if tags > maxTags {
		return tooMany(maxTags, "tags")
	}
	root, err := html.Parse(strings.NewReader(text))
	if err != nil {
		return build.Refuse(CodeDamaged, "The HTML cannot be read: %.200v. Print it to PDF, and send that.", err)
	}
	r := htmlReader{flow: flow{b: b, from: b.Len()}, rules: styleRules(root)}
	if tags*len(r.rules) > maxRuleMatches {
		return tooMany(maxRuleMatches, "pairs of a tag and a style rule")
	}
	if cascadia.Query(root, linkSelector) != nil {
		b.Warnings = append(b.Warnings, "The page uses a style sheet that is not in the file. Text that it hides is read.")
	}
	r.children(root, pageLook(), false)
	r.flush()
	return r.err
}

func pageLook() look { return look{background: &white, variables: declarations{}} }

func tooMany(limit int, things string) error {
	return build.Refuse(build.CodeTooLarge,
		"The file has too many %s to read: over %d million. Split it into smaller files.", things, limit/1e6)
}

func styleRules(root *html.Node) (rules []styleRule) {
	for _, style := range cascadia.QueryAll(root, styleSelector) {
		rules = append(rules, parseCSS(textOf(style), false)...)
	}
	slices.SortStableFunc(rules, func(a, b styleRule) int {
		x, y := a.selector.Specificity(), b.selector.Specificity()
		return slices.Compare(x[:], y[:])
	})
	return rules
}

func textOf(n *html.Node) string {
	var text strings.Builder
	for d := range n.Descendants() {
		if d.Type == html.TextNode {
			text.WriteString(d.Data)
		}
	}
	return text.String()
}

// children reads the children of n. Those of a row, such as a flex box, stand side by side.
func (r *htmlReader) children(n *html.Node, l look, row bool) {
	for child := range n.ChildNodes() {
		switch {
		case child.Type == html.ElementNode && !unreadTags[child.Data]:
			r.element(child, l, row)
		case child.Type != html.TextNode:
		case l.preformatted:
			r.add(strings.ReplaceAll(child.Data, "  ", "\t"), l.veil())
		case l.raised:
			r.addRaised(strings.TrimSpace(child.Data), l.veil())
		default:
			r.add(whiteSpace.ReplaceAllString(child.Data, " "), l.veil())
		}
	}
}

func (r *htmlReader) element(n *html.Node, l look, inRow bool) {
	d := cascade(n, r.rules)
	l = l.with(n.Data, d)
	display := d["display"]
	isRow := strings.HasSuffix(display, "flex") && !strings.HasPrefix(d["flex-direction"], "column") ||
		display == "table-row"
	content := func() { r.children(n, l, isRow) }
	switch {
	case n.Data == "br":
		r.add("\n", l.veil())
	case n.Data == "input" || n.Data == "select":
		r.control(n, l.veil())
	case l.gone:
		content()
		r.add(" ", l.veil())
	case n.Data == "table" && r.inCell == 0 && isDataTable(n):
		r.dataTable(n, l)
	case len(n.Data) == 2 && n.Data[0] == 'h' && '1' <= n.Data[1] && n.Data[1] <= '6':
		r.heading(int(n.Data[1]-'0'), content)
	case (inRow || display == "inline-block" || display == "table-cell" || d["float"] == "left" || d["float"] == "right" ||
		n.Data == "td" || n.Data == "th") && !holdsBlocks(n):
		r.add("\t", veil{})
		content()
		r.add("\t", veil{})
	case n.Data == "dt":
		r.endParagraph()
		content()
	case n.Data == "dd" && !holdsBlocks(n):
		r.add("\t", veil{})
		content()
		r.endParagraph()
	case blockTags[n.Data] && display != "inline" || isRow || display == "block" || display == "grid":
		r.endParagraph()
		content()
		r.endParagraph()
	default:
		content()
	}
}

func holdsBlocks(n *html.Node) bool {
	for child := range n.ChildNodes() {
		if child.Type == html.ElementNode && blockTags[child.Data] {
			return true
		}
	}
	return false
}

// control reads what a form's control shows.
func (r *htmlReader) control(n *html.Node, v veil) {
	switch kind := strings.ToLower(attr(n, "type")); {
	case n.Data == "select":
		options := cascadia.QueryAll(n, optionSelector)
		chosen := slices.DeleteFunc(slices.Clone(options), func(o *html.Node) bool { return !hasAttr(o, "selected") })
		if len(chosen) == 0 && !hasAttr(n, "multiple") {
			chosen = options[:min(1, len(options))]
		}
		for _, option := range chosen {
			r.add(" "+textOf(option)+" ", v)
		}
	case kind == "checkbox" || kind == "radio":
		r.addTick(hasAttr(n, "checked"), veil{}) // styled boxes hide the input, and draw its state
	case kind == "hidden" || kind == "password":
		r.add(attr(n, "value"), hidden("a hidden field"))
	case kind != "submit" && kind != "button" && kind != "reset":
		r.add(" "+attr(n, "value")+" ", v)
	}
}

// isDataTable tells a table of data from one that lays out a page, as in most email.
func isDataTable(n *html.Node) bool {
	rows := tableRows(n)
	return attr(n, "role") != "presentation" && cascadia.Query(n, tableSelector) == nil && len(rows) > 1 &&
		slices.ContainsFunc(rows, func(row *html.Node) bool { return len(elements(row, "td", "th")) > 1 })
}

func elements(parent *html.Node, tags ...string) (found []*html.Node) {
	for child := range parent.ChildNodes() {
		if child.Type == html.ElementNode && slices.Contains(tags, child.Data) {
			found = append(found, child)
		}
	}
	return found
}

func tableRows(table *html.Node) (rows []*html.Node) {
	for _, group := range elements(table, "thead", "tbody", "tfoot") {
		rows = append(rows, elements(group, "tr")...)
	}
	return rows
}

func (r *htmlReader) dataTable(table *html.Node, l look) {
	name := ""
	for _, caption := range elements(table, "caption") {
		r.heading(6, func() { r.element(caption, l, false); name = strings.Join(strings.Fields(string(r.line)), " ") })
	}
	r.flush()
	within := func(l look, n *html.Node) look { return l.with(n.Data, cascade(n, r.rules)) }
	var rows [][]outline.Cell
	var left []int // for each column, how many more rows the cell above covers
	headerRows := 0
	for _, tr := range tableRows(table) {
		var row []outline.Cell
		continueAbove := func() {
			for i := len(row); i < len(left) && left[i] > 0 && i < len(rows[len(rows)-1]); i++ {
				row, left[i] = append(row, repeated(rows[len(rows)-1][i])), left[i]-1
			}
		}
		rowLook, cells := within(within(l, tr.Parent), tr), elements(tr, "td", "th")
		for _, td := range cells {
			cellLook := within(rowLook, td)
			text := r.cell(func() { r.children(td, cellLook, false); r.endParagraph() })
			if cellLook.gone {
				continue
			}
			continueAbove()
			for i := range spanOf(td, "colspan") {
				left = append(left, make([]int, max(0, len(row)+1-len(left)))...)
				left[len(row)] = spanOf(td, "rowspan") - 1
				row, text = append(row, outline.Cell{Text: text, Merged: i > 0}), ""
			}
			if err := r.countCells(spanOf(td, "colspan")*spanOf(td, "rowspan"), maxCells); err != nil {
				r.err = err
				return
			}
		}
		if rowLook.gone {
			continue
		}
		continueAbove()
		if headerRows == len(rows) && (len(cells) > 1 || headerRows > 0) &&
			(tr.Parent.Data == "thead" || len(elements(tr, "td")) == 0) {
			headerRows++
		}
		rows = append(rows, row)
	}
	if err := r.table(name, headerRows, rows); err != nil {
		r.err = err
	}
}

func spanOf(cell *html.Node, name string) int {
	n, _ := strconv.Atoi(attr(cell, name))
	return min(max(n, 1), maxSpan)
}

// flagEmbeddedHTML flags, in a text that is kept as it is, what its HTML tags hide or strike out.
func flagEmbeddedHTML(text string, b *build.Builder) {
	type element struct {
		tag string
		look
	}
	tokens, open := html.NewTokenizer(strings.NewReader(text)), []element{{look: pageLook()}}
	for at := 0; tokens.Next() != html.ErrorToken; {
		span, top := Span{Start: at, End: at + len(tokens.Raw())}, open[len(open)-1]
		switch token := tokens.Token(); {
		case token.Type == html.StartTagToken && len(open) < maxDepth && token.Data != "br" && token.Data != "img":
			n := &html.Node{Type: html.ElementNode, Data: token.Data, Attr: token.Attr}
			open = append(open, element{token.Data, top.with(token.Data, cascade(n, nil))})
		case token.Type == html.EndTagToken && token.Data == top.tag && len(open) > 1:
			open = open[:len(open)-1]
		case token.Type == html.TextToken && top.veil() != veil{} && strings.TrimSpace(token.Data) != "":
			b.Flag(span, top.veil().doubt, top.veil().detail)
		}
		at = span.End
	}
}
