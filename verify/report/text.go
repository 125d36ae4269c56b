package report

import (
	"fmt"
	"html/template"
	"strings"
	"time"

	"countersign/evidence"
	"countersign/evidence/exactjson"
	"countersign/evidence/visible"
)

var functions = template.FuncMap{
	"text":   text,
	"list":   func(items []string) template.HTML { return text(strings.Join(items, ", ")) },
	"when":   func(t evidence.Time) string { return moment(t.UTC()) },
	"moment": moment,
	"fields": fields,
	"count":  count,
}

// text is how every string from a bundle reaches the page: escaped, isolated
// from the direction of its neighbours, and with hidden characters shown.
func text(value any) template.HTML {
	var html strings.Builder
	for part, isCode := range visible.Parts(fmt.Sprint(value)) {
		if isCode {
			html.WriteString(`<span class="unseen">` + part + "</span>")
		} else {
			html.WriteString(template.HTMLEscapeString(part))
		}
	}
	return template.HTML("<bdi>" + html.String() + "</bdi>") //nolint:gosec // escaped above
}

func moment(t time.Time) string { return t.Format("2006-01-02 15:04:05 UTC") }

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// A field is one leaf of a JSON value. Numbers keep their digits, and strings
// their quotation marks, so that 5 and "5" differ.
type field struct {
	Path  []string
	Value string
}

func fields(value evidence.JSON) (all []field) {
	leaves := exactjson.Leaves(string(value))
	if leaves == nil {
		return []field{{Value: string(value)}}
	}
	for _, leaf := range leaves {
		if strings.HasPrefix(leaf.Value, `"`) {
			leaf.Value = "“" + evidence.JSON(leaf.Value).Text() + "”"
		}
		all = append(all, field(leaf))
	}
	return all
}
