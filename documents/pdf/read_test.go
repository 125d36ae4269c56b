package pdf

import (
	"context"
	"errors"
	"fmt"
	"image"
	"strings"
	"testing"

	"countersign/documents/build"
	"countersign/documents/layout"
	"countersign/evidence/document"
)

func TestPrintedStatement(t *testing.T) {
	const want = "Example Bank statement\n" +
		"Account holder: Zoë Müller, verified office staff\n" +
		"Date\tDescription\tDebit\tCredit\n" +
		"2026-01-02\tSalary\t\t$5,200.00\n" +
		"2026-01-05\tStanding order to Example Lettings\t$950.00\t\n" +
		"2026-01-09\tCard payment at the corner grocer\t$41.20\t\n" +
		"2026-01-12\tOverdraft fee\t-12.00\t\n" +
		"Opening balance:\t$310.00\nClosing balance:\t$4,506.80\nOverdraft limit:\t$500.00\n" +
		"SPECIMEN\n\n" +
		"The account has not been delinquent at any time in the last two years of under-\nwriting review by the bank.\n" +
		"Interest is charged on the first day of each month and is shown on the statement that follows the charge.\n\n"
	for _, name := range []string{"statement", "rotated", "restricted"} {
		if text, s := read(t, fixture(t, name)); text != want || len(s.Pages) != 2 {
			t.Errorf("%s: got\n%s", name, text)
		}
	}
}

// picture is a 4 by 1 image, black and white by turns, stretched over a rectangle at the left edge.
func picture(y, width, height int) string {
	return fmt.Sprintf("q %d 0 0 %d 0 %d cm BI /W 4 /H 1 /BPC 8 /CS /G /F /AHx ID 00FF00FF> EI Q\n", width, height, y)
}

func TestTextIsWhatThePageShows(t *testing.T) {
	pay, net := show(20, 300, "Pay 520"), show(20, 200, "Net")
	const blank = "q 400 0 0 400 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID FF> EI Q\n"
	for name, c := range map[string]struct{ content, want string }{
		"drawn by column, from the right and from below": {
			show(200, 288, "3,950") + show(200, 300, "5,200") + show(20, 288, "Net") + show(20, 300, "Gross"),
			"Gross\t5,200\nNet\t3,950",
		},
		"a sign drawn last":    {show(100, 300, "500") + net + show(96.67, 300, "-"), "-500\nNet"},
		"digits in one column": {show(20, 300, "1") + show(20, 290, "2"), "1\n2"},
		"a footnote's mark":    {"BT /F 10 Tf 20 300 Td (Pay 520) Tj /F 7 Tf 3 Ts (1) Tj ET", "Pay 520 ¹"},
		"raised cents":         {"BT /F 10 Tf 20 300 Td (Pay $520) Tj /F 7 Tf 3 Ts (15) Tj ET", "Pay $520.15"},
		"a blank and leaders": {show(20, 300, "Pay:________") + show(50, 301, "520") + show(20, 100, "Net.......7"),
			"Pay:\t520\nNet\t7"},

		"white":                {net + "1 g " + pay, "Net «Pay 520»"},
		"nearly white":         {net + "0.97 g " + pay, "Net «Pay 520»"},
		"grey":                 {"0.75 g " + pay, "Pay 520"},
		"white on black":       {"0 290 99 30 re f 1 g " + pay, "Pay 520"},
		"black on black":       {net + "0 290 99 30 re f " + pay, "Net «Pay 520»"},
		"white on a clipped":   {net + "q 0 0 9 9 re W n 0 290 99 30 re f Q 1 g " + pay, "Net «Pay 520»"},
		"under a box":          {net + pay + "1 g 0 290 99 30 re f", "Net «Pay 520»"},
		"under a broad stroke": {net + pay + "1 G 14 w 0 303 m 99 303 l S", "Net «Pay 520»"},
		"under a picture":      {net + pay + picture(290, 99, 30), "Net «Pay 520»"},
		"one digit covered":    {pay + "1 g 39.9 290 5.7 30 re f", "Pay\t20 «5»"},
		"inside a frame":       {pay + "0 280 99 40 re 2 282 95 36 re f*", "Pay 520"},
		"off the page":         {net + show(500, 300, "Pay 520"), "Net «Pay 520»"},
		"clipped":              {net + "0 0 9 9 re W n " + pay, "Net «Pay 520»"},
		"without ink":          {net + "3 Tr " + pay, "Net «Pay 520»"},
		"a speck":              {net + "BT /F 0.5 Tf 20 300 Td (Pay) Tj ET", "Net «Pay»"},
		"printed over":         {pay + show(41, 300, "987"), "Pay 520 987 ‹5 520› ‹5 987›"},

		"a scan's OCR layer": {picture(290, 40, 30) + picture(0, 400, 200) + "3 Tr " + show(5, 300, "Pay"),
			"Pay ‹1 Pay›"},
		"a layer on no writing": {blank + "3 Tr " + pay, "«Pay 520»"},

		"struck out":           {net + pay + "19 303 m 58 303 l S", "Net «Pay 520»"},
		"underlined":           {pay + "19 298 m 58 298 l S", "Pay 520"},
		"typed across a blank": {"0 303 m 300 303 l S " + pay, "Pay 520"},

		"a drawn cross": {
			show(20, 300, "Married?") + "80 299 9 9 re 130 299 9 9 re S 131 300 m 138 307 l 131 307 m 138 300 l S " +
				show(93, 300, "Yes") + show(143, 300, "No"),
			"Married? [ ] Yes [x] No",
		},
		"an X in a box after its label": {
			show(20, 300, "Married? Yes") + "83 299 9 9 re 133 299 9 9 re S " + show(84, 300, "X") + show(117, 300, "No"),
			"Married? [x] Yes [ ] No",
		},
		"a box of four lines": {
			"20 299 9 .5 re 20 308 9 .5 re 20 299 .5 9 re 29 299 .5 9 re f " + show(34, 300, "Retired"), "[ ] Retired",
		},
		"a box that stands on the form's grid": {
			"0 299 300 .5 re 20 308 13 .5 re 20 299 .5 60 re 33 299 .5 9 re f " + show(37, 301, "Renewed"), "[ ] Renewed",
		},
		"tall boxes, as tax software draws them": {
			"20 298 7 10 re 80 298 7 10 re S " + show(20, 300, "X") + show(31, 300, "Single") + show(91, 300, "Joint"),
			"[x] Single [ ] Joint",
		},
		"a tall box of four lines": {
			"20 297 9 .5 re 20 309 9 .5 re 20 297 .5 12 re 29 297 .5 12 re f " + show(34, 300, "Amended"), "[ ] Amended",
		},
		"a leader that runs into a box": {
			show(20, 300, "Amended") + "80 298 9 10 re S " + show(79.5, 300, "\\267"), "[?] Amended",
		},
		"symbol glyphs": {"BT /Z 10 Tf 20 300 Td (o) Tj ET " + show(34, 300, "Retired"), "[ ] Retired"},
		"no mark":       {show(20, 300, "Married?") + show(93, 300, "Yes") + show(143, 300, "No"), "Married? [?] Yes [?] No"},
	} {
		if got := summary(t, buildPDF(1, stream("", c.content), "")); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestLayerThatIsOff(t *testing.T) {
	const resources = "/Resources<<" + helvetica + "/Properties<</L 5 0 R>>/XObject<</X 6 0 R>>>>"
	data := buildPDF(1, stream("", show(20, 200, "Net")+"/OC /L BDC "+show(20, 300, "Pay")+"EMC /X Do"), resources,
		"<</Type/OCG/Name(old)>>", stream("/Subtype/Form/OC 5 0 R/BBox[0 0 400 400]", show(20, 100, "Bonus 900")))
	if got, want := summary(t, data), "Net «Pay» «Bonus 900»"; got != want {
		t.Errorf("got %q", got)
	}
}

// Only what touches a doubtful word is drawn to check it, wherever a form XObject has put that.
func TestDoubtfulWordsFarApart(t *testing.T) {
	const resources = "/Resources<<" + helvetica + "/XObject<</X 6 0 R>>>>"
	content := show(20, 350, "Pay") + show(150, 200, "Net") + "q 2 0 0 2 10 20 cm /X Do Q 1 g " + show(300, 50, "Tax")
	boxes := stream("/Subtype/Form/BBox[0 0 400 400]/Matrix[.5 0 0 .5 0 0]", "1 g 0 320 50 30 re f 0 g 280 20 60 30 re f")
	data := buildPDF(1, stream("", content), resources, "null", boxes)
	if got, want := summary(t, data), "Net\nTax «Pay»"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestASpacePartsFiguresIfItTakesRoom(t *testing.T) {
	// The font is not embedded, and the glyphs that stand in for it are wider than it says.
	resources := "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Odd/FirstChar 32/LastChar 126/Widths[278" +
		strings.Repeat(" 450", 94) + "]/FontDescriptor<</Flags 32/StemV 200>>>>>>>>"
	for shown, want := range map[string]string{"(200 2nd)": "200 2nd", "(12 )278(500)": "12500", "(12)278( 500)": "12500"} {
		content := show(20, 100, "Net") + "BT /F 10 Tf 20 300 Td [" + shown + "] TJ ET"
		if got := summary(t, buildPDF(1, stream("", content), resources)); got != want+"\nNet" {
			t.Errorf("%s: got %q", shown, got)
		}
	}
}

func TestAnnotations(t *testing.T) {
	const text, look = "/Subtype/Widget/FT/Tx/T(a)/Rect[100 297 200 311]", "/AP<</N 6 0 R>>"
	const box = "/Subtype/Widget/FT/Btn/T(a)/Rect[60 298 70 308]"
	for name, c := range map[string]struct{ annotation, shows, want string }{
		"a value":               {text + look + "/V(5,200)", "5,200", "Income:\t5,200"},
		"a formatted value":     {text + look + "/V(5200)", "$5,200.00", "Income:\t$5,200.00"},
		"no appearance":         {text + "/V(5,200)", "", "Income:\t5,200"},
		"an empty appearance":   {text + look + "/V(5,200)", "", "Income:\t5,200"},
		"a stale appearance":    {text + look + "/V(52.00)", "5,200", "Income:\t5,200 ‹5 5,200›"},
		"a lost sign":           {text + look + "/V(-5200)", "5,200", "Income:\t5,200 ‹5 5,200›"},
		"a cleared value":       {text + look + "/V()", "5,200", "Income:\t5,200 ‹5 5,200›"},
		"a hidden field":        {text + look + "/V(5,200)/F 2", "5,200", "Income: «5,200»"},
		"a field only to print": {text + look + "/V(5,200)/F 36", "5,200", "Income: «5,200»"},
		"a ticked box":          {box + "/AS/Yes/V/Yes", "", "[x] Income:"},
		"a box of two minds":    {box + "/AS/Off/V/Yes", "", "[?] Income:"},
		"a strike-out":          {"/Subtype/StrikeOut/Rect[19 297 56 309]", "", "«Income:»"},
		"a white patch":         {"/Subtype/Square/Rect[10 290 90 320]/IC[1 1 1]/C[1 1 1]", "", "«Income:»"},
		"a highlight":           {"/Subtype/Highlight/Rect[19 297 56 309]/C[1 1 0]", "", "Income:"},
	} {
		data := buildPDF(1, stream("", show(20, 300, "Income:")), "/Annots[5 0 R]", "<</Type/Annot"+c.annotation+">>",
			stream("/Subtype/Form/BBox[0 0 100 14]/Resources<<"+helvetica+">>", show(2, 3, c.shows)))
		if got := summary(t, data); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestScannedPagesGoToOCR(t *testing.T) {
	data := buildPDF(1, stream("", show(20, 380, "Page 1")+picture(0, 400, 300)), "")
	if _, s := read(t, data); !s.Pages[0].Unread {
		t.Error("without OCR, the page is not reported")
	}
	ocr := func(_ context.Context, draw layout.Drawing) (layout.Page, error) {
		p, err := draw()
		if err != nil {
			return layout.Page{}, err
		}
		if p.Bounds().Dx() != ocrSize {
			t.Errorf("the picture is %v", p.Bounds())
		}
		return layout.Page{Width: 400, Height: 400, Words: []layout.Word{
			{Text: "Paqe l", Rect: rect{Left: 20, Top: 12, Right: 50, Bottom: 22}},
			{Text: "Pay 520", Rect: rect{Left: 20, Top: 200, Right: 60, Bottom: 210}},
		}}, nil
	}
	var b build.Builder
	if err := Read(t.Context(), data, ocr, &b); err != nil {
		t.Fatal(err)
	}
	text, s := b.Finish()
	if text != "Page 1\nPay 520\n\n" || s.Pages[0].Unread || len(s.Flags) != 1 ||
		document.Of(text, s.Flags[0].Span) != "Pay 520\n" {
		t.Errorf("got %q, %+v", text, s)
	}
}

// The stored place of a word must be where the picture has its ink, however the page is turned or cropped.
func TestPlacesMatchThePicture(t *testing.T) {
	for _, entries := range []string{"", "/Rotate 90", "/Rotate 180/CropBox[50 100 400 380]",
		"/Rotate 270/MediaBox[0 0 600 400]"} {
		data := buildPDF(2, stream("", show(200, 300, "WHH")), entries)
		text, s := read(t, data)
		picture, err := Render(t.Context(), data, 1)
		if err != nil {
			t.Fatal(err)
		}
		var ink image.Rectangle
		for i := 0; i < len(picture.Pix); i += 4 {
			if picture.Pix[i] < 128 {
				x, y := i%picture.Stride/4*document.Scale/picture.Rect.Dx(), i/picture.Stride*document.Scale/picture.Rect.Dy()
				ink = ink.Union(image.Rect(x, y, x+1, y+1))
			}
		}
		places := s.Places(document.Span{Start: s.Pages[1].Start, End: len(text)})
		b := places[0].Box
		if box := image.Rect(b.Left, b.Top, b.Right, b.Bottom); places[0].Page != 2 || !ink.In(box.Inset(-10)) ||
			!box.Inset(90).In(ink) {
			t.Errorf("%q: the ink is at %v, and the word at %v", entries, ink, places)
		}
	}
	_, err := Render(t.Context(), buildPDF(2, stream("", ""), ""), 2)
	wantRefusal(t, err, build.CodeNoSuchPage, "0 to 1")
}

func TestBatchesKeepThePagesInOrder(t *testing.T) {
	const pages = 6*usualBatch + 5
	kids, want := "", ""
	for i := range pages {
		if i%7 == 0 {
			kids, want = kids+"5 0 R ", want+"Seventh\n\n"
		} else {
			kids, want = kids+"3 0 R ", want+"Other\n\n"
		}
	}
	data := buildPDF(pages, stream("", show(20, 300, "Other")), "",
		"<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 400]/Contents 6 0 R>>", stream("", show(20, 300, "Seventh")))
	if text, _ := read(t, []byte(strings.Replace(string(data), strings.Repeat("3 0 R ", pages), kids, 1))); text != want {
		t.Errorf("got %q", text)
	}
}

func TestValuesInAFontWithNoUnicodeMapGoToOCR(t *testing.T) {
	const unmapped = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>/U<</Type/Font/Subtype/Type1" +
		"/BaseFont/Helvetica/ToUnicode 5 0 R>>>>>>"
	toControls := stream("", "begincmap 1 beginbfrange <30> <39> <E000> endbfrange endcmap")
	content := show(20, 350, "Your pay for the year, as we know it") + show(20, 300, "Wages:") +
		"BT /U 10 Tf 100 300 Td (5200) Tj ET"
	data := buildPDF(1, stream("", content), unmapped, toControls)
	ocr := func(_ context.Context, draw layout.Drawing) (layout.Page, error) {
		p, err := draw()
		if err != nil {
			return layout.Page{}, err
		}
		for y := range ocrSize {
			for x := range ocrSize / 5 {
				if r, _, _, _ := p.At(x, y).RGBA(); r < 0x8000 {
					return layout.Page{}, errors.New("OCR is shown the words that are known")
				}
			}
		}
		return layout.Page{Width: 400, Height: 400, Words: []layout.Word{
			{Text: "5200", Rect: rect{Left: 100, Top: 92, Right: 122, Bottom: 102}},
		}}, nil
	}
	var b build.Builder
	if err := Read(t.Context(), data, ocr, &b); err != nil {
		t.Fatal(err)
	}
	text, s := b.Finish()
	if !strings.Contains(text, "Wages:\t5200") || len(s.Flags) != 1 || s.Flags[0].Doubt != document.OCR {
		t.Errorf("got %q, %+v", text, s.Flags)
	}
}
