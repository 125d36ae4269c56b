package pdf

import (
	"context"
	"image"
	"image/draw"
	"regexp"
	"slices"
	"strings"
	"time"

	"countersign/documents/layout"
	"countersign/evidence/document"
	"countersign/models/parallel"
)

// drawingTime is added to a file's limit for each page that OCR reads, or a long scan would be refused near its end.
const drawingTime = time.Second

// recognise has OCR read what some pages show and their fonts do not say. The first of them has the given index.
func (f *file) recognise(ctx context.Context, first int, pages []layout.Page) error {
	var wanting []int
	for i, p := range pages {
		if f.ocr != nil && (p.Unread || slices.ContainsFunc(p.Words, isUndecodedText)) {
			wanting = append(wanting, i)
		}
	}
	return parallel.Each(ctx, len(wanting), layout.PagesAtOnce, func(ctx context.Context, n int) error {
		return f.recognisePage(ctx, first+wanting[n], &pages[wanting[n]])
	})
}

func (f *file) recognisePage(ctx context.Context, index int, p *layout.Page) error {
	use := decodeRuns
	if p.Unread {
		use = addPicture
	}
	f.spent.Add(-int64(drawingTime))
	found, err := f.ocr(ctx, func() (image.Image, error) {
		picture, err := f.render(ctx, index, ocrSize)
		if err != nil || p.Unread {
			return picture, err
		}
		return showingOnly(picture, p, undecodedRuns(p.Words)), nil
	})
	if err == nil {
		use(p, found)
	}
	return err
}

// addPicture adds to a page what OCR found on it besides the words that it has.
func addPicture(p *layout.Page, found layout.Page) {
	p.Words = slices.DeleteFunc(p.Words, func(w layout.Word) bool { return w.Doubt == document.Undecodable })
	var known []layout.Rect
	for _, w := range p.Words {
		if w.Doubt != document.Hidden {
			known = append(known, rectOf(p.Box(w.Rect)))
		}
	}
	found.Words = slices.DeleteFunc(found.Words, func(w layout.Word) bool {
		at, covered := rectOf(found.Box(w.Rect)), 0.0
		for _, r := range known {
			covered += area(intersection(r, at))
		}
		return covered > area(at)/3
	})
	found.OCR = true
	p.Unread = false
	p.SetPicture(&found)
}

// isUndecodedText leaves out a lone glyph, which is more often an icon or a bullet.
func isUndecodedText(w layout.Word) bool {
	return w.Doubt == document.Undecodable && w.Tick == 0 && w.Width() > 1.1*w.Height()
}

// undecodedRuns joins the undecodable words that stand next to each other, as do a form's dollars and cents.
func undecodedRuns(words []layout.Word) (runs []layout.Word) {
	for _, w := range words {
		if w.Doubt != document.Undecodable || w.Tick != 0 {
			continue
		}
		near := nearest(runs)
		if i := slices.IndexFunc(near, func(run layout.Word) bool {
			return intersection(run.Rect, w.Rect).Height() > w.Height()/2 && gap(run.Rect, w.Rect) < 1.2*w.Height()
		}); i >= 0 {
			near[i].Rect = near[i].Union(w.Rect)
		} else {
			runs = append(runs, w)
		}
	}
	return runs
}

// showingOnly returns the picture of a page with all but some of its words blanked, which spares OCR the rest.
func showingOnly(picture *image.RGBA, p *layout.Page, words []layout.Word) *image.RGBA {
	only := image.NewRGBA(picture.Rect)
	draw.Draw(only, only.Rect, image.White, image.Point{}, draw.Src)
	for _, w := range words {
		margin, size := w.Height()/8, picture.Rect.Size()
		b := p.Box(rect{Left: w.Left - margin, Top: w.Top, Right: w.Right + margin, Bottom: w.Bottom + margin})
		at := image.Rect(b.Left*size.X, b.Top*size.Y, b.Right*size.X, b.Bottom*size.Y)
		at = image.Rectangle{at.Min.Div(document.Scale), at.Max.Div(document.Scale)}
		draw.Draw(only, at, picture, at.Min, draw.Src)
	}
	return only
}

var beforeCents = regexp.MustCompile(`[., ]+(\d\d)$`)

// decodeRuns replaces each run of undecodable words with what OCR found there. One where it found nothing stays.
func decodeRuns(p *layout.Page, found layout.Page) {
	slices.SortStableFunc(found.Words, func(a, b layout.Word) int { return int(a.Left - b.Left) })
	for _, run := range nearest(undecodedRuns(p.Words)) {
		var texts []string
		place := rectOf(p.Box(run.Rect))
		run.Doubt, run.Entry = document.OCR, true
		for _, w := range found.Words {
			if w.Tick == 0 && holds(place, rectOf(found.Box(w.Rect))) {
				if texts = append(texts, w.Text); w.Doubt != 0 {
					run.Doubt, run.Detail = w.Doubt, w.Detail
				}
			}
		}
		if run.Text = strings.Join(texts, " "); !isWritten(run.Text) {
			continue
		}
		if slices.ContainsFunc(p.Words, func(w layout.Word) bool { return w.Text == "." && holds(run.Rect, w.Rect) }) {
			run.Text = beforeCents.ReplaceAllString(run.Text, ".$1") // the form prints the point, so it is no comma
		}
		p.Words = append(slices.DeleteFunc(p.Words, func(w layout.Word) bool {
			return w.Tick == 0 && holds(run.Rect, w.Rect) && (w.Doubt == document.Undecodable || !isWritten(w.Text))
		}), run)
	}
}
