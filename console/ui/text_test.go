package ui_test

import (
	"strings"
	"testing"

	"github.com/a-h/templ"

	"countersign/console/ui"
)

func TestTextStaysTextAndHidesNothing(t *testing.T) {
	code := func(point string) string { return `<span class="codepoint">U+` + point + "</span>" }
	for _, test := range []struct {
		shown templ.Component
		want  string
	}{
		{ui.Text(`<b onclick="x">&`), "&lt;b onclick=&#34;x&#34;&gt;&amp;"},
		{ui.Text("pay\u202e001"), "pay" + code("202E") + "001"},
		{ui.Text("a  b\r\n收入 é"), "a  b\n收入 é"},
		{ui.Exact("Ann Lee"), "Ann Lee"},
		{ui.Exact(" <a>\u00a0b\u200b\n"), code("0020") + "&lt;a&gt;" + code("00A0") + "b" + code("200B") + code("000A") + "<br>"},
		{ui.Exact("a  b"), "a" + code("0020") + code("0020") + "b"},
		{ui.Quoted("<", "\u2066", ">", "cited"), `&lt;<mark id="cited">` + code("2066") + "</mark>&gt;"},
	} {
		var got strings.Builder
		if err := test.shown.Render(t.Context(), &got); err != nil {
			t.Fatal(err)
		}
		if want := `<bdi dir="ltr">` + test.want + "</bdi>"; got.String() != want {
			t.Errorf("got  %s\nwant %s", &got, want)
		}
	}
}
