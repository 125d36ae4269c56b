package scan_test

import (
	"context"
	"errors"
	"image"
	"image/color"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/f64"
	"golang.org/x/image/math/fixed"

	"countersign/documents"
	"countersign/documents/build"
	"countersign/documents/layout"
	"countersign/documents/scan"
	"countersign/evidence/document"
	"countersign/models"
	"countersign/models/modeltest"
)

var shared = sync.OnceValue(func() func() layout.Recognizer { return scan.FromFolder(models.DefaultFolder()) })

func recognizer(t testing.TB) layout.Recognizer {
	modeltest.Need(t, models.OCR)
	return shared()()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A sheet is a page to print on.
type sheet struct{ *image.RGBA }

func newSheet(width, height int) sheet {
	s := sheet{image.NewRGBA(image.Rect(0, 0, width, height))}
	draw.Draw(s, s.Rect, image.White, image.Point{}, draw.Src)
	return s
}

func (s sheet) print(x, baseline int, text string) {
	face := must(opentype.NewFace(must(opentype.Parse(goregular.TTF)), &opentype.FaceOptions{Size: 22, DPI: 72}))
	(&font.Drawer{Dst: s, Src: image.Black, Face: face, Dot: fixed.P(x, baseline)}).DrawString(text)
}

func (s sheet) fill(r image.Rectangle, shade uint8) {
	draw.Draw(s, r, image.NewUniform(color.Gray{shade}), image.Point{}, draw.Src)
}

func (s sheet) box(x, baseline int, ticked bool) {
	r := image.Rect(x, baseline-18, x+20, baseline+2)
	s.fill(r, 0)
	s.fill(r.Inset(2), 255)
	for i := 3; ticked && i < 16; i++ {
		s.fill(image.Rect(0, 0, 2, 2).Add(r.Min).Add(image.Pt(i, i)), 0)
		s.fill(image.Rect(0, 0, 2, 2).Add(r.Min).Add(image.Pt(18-i, i)), 0)
	}
}

func drawn(picture image.Image) layout.Drawing {
	return func() (image.Image, error) { return picture, nil }
}

func read(t *testing.T, picture image.Image) layout.Page {
	return must(recognizer(t)(t.Context(), drawn(picture)))
}

func textOf(page layout.Page) string {
	var b build.Builder
	layout.NewWriter(&b).Page(page)
	return strings.Join(strings.Fields(b.Text()), " ")
}

func TestTurnedAndSkewedPagesGiveTheSameWordsInTheRightPlace(t *testing.T) {
	s := newSheet(440, 200)
	s.print(20, 50, "Statement of account for March")
	s.print(20, 100, "Closing balance")
	s.print(300, 100, "4,182.57")
	s.print(20, 150, "No overdraft fees were charged")
	const side, figureX, figureY = 520, 343 - 220, 92 - 100 // from the sheet's middle
	for _, degrees := range []float64{0, 7, 90, 176, 270, 325} {
		sin, cos := math.Sincos(degrees * math.Pi / 180)
		turned := newSheet(side, side)
		turn := f64.Aff3{cos, -sin, side/2 - 220*cos + 100*sin, sin, cos, side/2 - 220*sin - 100*cos}
		draw.BiLinear.Transform(turned, turn, s, s.Rect, draw.Src, nil)
		page := read(t, turned)
		i := slices.IndexFunc(page.Words, func(w layout.Word) bool { return w.Text == "4,182.57" && w.Doubt == 0 })
		if i < 0 || !strings.Contains(textOf(page), "No overdraft fees were charged") {
			t.Fatalf("at %v°: %s", degrees, textOf(page))
		}
		box := page.Box(page.Words[i].Rect)
		x, y := float64(box.Left+box.Right)/2/document.Scale*side, float64(box.Top+box.Bottom)/2/document.Scale*side
		if off := math.Hypot(x-side/2-figureX*cos+figureY*sin, y-side/2-figureX*sin-figureY*cos); off > 6 {
			t.Errorf("at %v° the figure's box is %.0f pixels off", degrees, off)
		}
	}
}

func TestSignsAndPointsSurvive(t *testing.T) {
	printed := []string{"-45.10", "- 1,204.00", "-   88.20", "310.75-", "(62.00)", "-$7.05", "0.50", "12.5%", "1.204,33"}
	s := newSheet(400, 40*len(printed)+20)
	for i, figure := range printed {
		s.print(20, 40*i+35, "Card payment")
		s.print(250, 40*i+35, figure)
	}
	got := strings.ReplaceAll(textOf(read(t, s)), " ", "")
	for _, figure := range printed {
		if !strings.Contains(got, strings.ReplaceAll(figure, " ", "")) {
			t.Errorf("%q is not in %s", figure, got)
		}
	}
}

func TestADamagedFigureIsRightOrFlagged(t *testing.T) {
	s, flagged := newSheet(400, 260), 0
	for i := range 6 {
		s.print(20, 40*i+35, "Gross monthly pay")
		s.print(250, 40*i+35, "5,830.00")
		s.fill(image.Rect(0, 0, 5+i, 18).Add(image.Pt(268, 40*i+18)), 60) // a blot on the 8
	}
	for _, w := range read(t, s).Words {
		if w.Doubt == document.LowConfidence {
			flagged++
		} else if strings.Contains(w.Text, "0") && w.Text != "5,830.00" {
			t.Errorf("%q is not flagged", w.Text)
		}
	}
	if flagged == 0 {
		t.Error("the blots raised no doubt")
	}
}

func TestTickBoxesAndRulesAreFound(t *testing.T) {
	s := newSheet(560, 170)
	s.print(20, 50, "Declared bankruptcy?")
	s.box(280, 50, false)
	s.print(310, 50, "Yes")
	s.box(400, 50, true)
	s.print(430, 50, "No")
	s.fill(image.Rect(10, 80, 550, 82), 0)
	s.print(20, 130, "OHIO DOOR CO 100.00")
	page := read(t, s)
	var ticks []document.Tick
	for _, w := range page.Words {
		if w.Tick != 0 {
			ticks = append(ticks, w.Tick)
		}
	}
	if !slices.Equal(ticks, []document.Tick{document.Unticked, document.Ticked}) || len(page.Rules) != 1 ||
		!strings.Contains(textOf(page), "bankruptcy? [ ] Yes [x] No") || !strings.Contains(textOf(page), " 100.00") {
		t.Errorf("ticks %v, rules %v, text %q", ticks, page.Rules, textOf(page))
	}
}

func TestPicturesWithoutText(t *testing.T) {
	for _, size := range []image.Point{{1, 1}, {20000, 2}, {200, 300}} {
		if page := read(t, newSheet(size.X, size.Y)); len(page.Words) > 0 || page.Unread {
			t.Errorf("a blank %v gave %+v", size, page)
		}
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := recognizer(t)(ended, drawn(newSheet(100, 100))); !errors.Is(err, context.Canceled) {
		t.Errorf("after its context ended: %v", err)
	}
}

func TestAPhotoAFaxAndAScannedPageInAPDF(t *testing.T) {
	for name, mediaType := range map[string]string{
		"paystub-photo.jpg": documents.JPEG, "paystub-fax.tiff": documents.TIFF, "mixed-text-and-scan.pdf": documents.PDF,
	} {
		doc := must(documents.Reader{OCR: recognizer(t)}.Read(t.Context(), mediaType, must(os.ReadFile("testdata/"+name))))
		for _, want := range []string{"Pay Frequency: Biweekly", "68,527.83", "86,400.00"} {
			start := strings.Index(doc.Text, want)
			span := document.Span{Start: start, End: start + len(want)}
			if start < 0 || doc.Unusable(span) != "" || !doc.Context(span).OCR {
				t.Fatalf("%s: %q is missing, in doubt or not marked as OCR:\n%s", name, want, doc.Text)
			}
		}
	}
}
