// Package scan reads a picture of a page: it turns the text upright, recognises it, and finds the ruled lines and
// tick boxes. Tables and fields are then found by package layout, as for a PDF.
package scan

import (
	"cmp"
	"context"
	"errors"
	"image"
	"math"
	"math/rand/v2"
	"slices"

	"countersign/documents/build"
	"countersign/documents/layout"
	"countersign/models"
	"countersign/models/ocr"
)

const (
	// The detector's memory and time grow with its pixels, so these bound both.
	surveyPixels = 450_000
	pagePixels   = 2_400_000
	// bestFontSize is the size in pixels to which small print is scaled for the detector.
	bestFontSize = 21
	// maxLineLength and maxPageLength bound the recogniser's work. They count line heights, of about 3 characters.
	maxLineLength = 150
	maxPageLength = 10_000
	// aslant is the angle beyond which a line is no part of the page's flow.
	aslant = math.Pi / 6
)

// FromFolder returns a function that gives the recognizer, or nil while the folder lacks the model.
// The model is loaded when the first page is read. It is for the caller to bound how many are read at once.
func FromFolder(folder models.Folder) func() layout.Recognizer {
	load := models.OnceArrived(folder, models.OCR, ocr.Load)
	recognize := func(ctx context.Context, draw layout.Drawing) (layout.Page, error) {
		model, err := load()
		if err != nil {
			return layout.Page{}, err
		}
		picture, err := draw()
		if err != nil {
			return layout.Page{}, err
		}
		if picture.Bounds().Empty() {
			return layout.Page{}, errors.New("the picture has no pixels")
		}
		r := reader{model: model, picture: pyramidOf(picture)}
		return r.read(ctx)
	}
	return func() layout.Recognizer {
		if !folder.Has(models.OCR) {
			return nil
		}
		return recognize
	}
}

// A reader reads one page.
type reader struct {
	model   *ocr.Model
	picture pyramid
	frame   frame
}

func (r *reader) read(ctx context.Context) (layout.Page, error) {
	if err := r.straighten(ctx); err != nil {
		return layout.Page{}, err
	}
	view := r.frame.view(r.picture)
	regions, err := r.detect(ctx, view)
	if err != nil {
		return layout.Page{}, err
	}
	if reversed, err := r.upsideDown(ctx, regions); err != nil {
		return layout.Page{}, err
	} else if reversed {
		r.frame.reverse(view, regions)
	}
	frame := r.frame // a copy, or the page would keep the reader's memory
	page := layout.Page{Width: float64(frame.width), Height: float64(frame.height), OCR: true, Place: frame.place}
	size := cmp.Or(fontSize(regions, 0.5), bestFontSize)
	marks := findMarks(view, size)
	for i := range regions {
		if !regions[i].aside() {
			regions[i] = marks.widenToDashes(regions[i], regions)
		}
	}
	lines, err := r.readLines(ctx, regions)
	if err != nil {
		return layout.Page{}, err
	}
	var words []word
	for _, l := range lines {
		if !l.aside() {
			found, err := r.wordsOf(ctx, l, marks, size)
			if err != nil {
				return layout.Page{}, err
			}
			words = append(words, found...)
		} else if l.legibility() >= 2 {
			if found := l.words(noMarks, 0); found != nil {
				page.Asides = append(page.Asides, noMarks.judge(found))
			}
		}
	}
	marks.suspectBoxes(words)
	page.Words, page.Rules = append(marks.judge(words), marks.ticks()...), marks.rules
	const blankPage = 0.002 // of its pixels are specks
	page.Unread = len(words) == 0 && len(page.Asides) == 0 && shareOf(marks.ink, view.Rect) > blankPage
	return page, nil
}

func (r *reader) detect(ctx context.Context, view *image.Gray) ([]region, error) {
	likelihood, err := r.model.Detect(ctx, view)
	if err != nil {
		return nil, err
	}
	regions := regionsOf(likelihood)
	var length float64
	for i, region := range regions {
		regions[i].height = max(region.height, region.length/maxLineLength)
		length += region.length/regions[i].height + 1
	}
	if length > maxPageLength {
		return nil, build.Refuse(build.CodeTooLarge, "A page has too much text for OCR. Scan each page on its own.")
	}
	return regions, nil
}

// straighten chooses the frame, from a first look at a small view of the picture.
func (r *reader) straighten(ctx context.Context) error {
	bounds := r.picture[0].Rect
	picture := point{float64(bounds.Dx()), float64(bounds.Dy())}
	r.frame = frameOf(picture, 0, 0, 1.5, surveyPixels)
	regions, err := r.detect(ctx, r.frame.view(r.picture))
	lines := prevailing(regions)
	if err != nil || len(lines) == 0 {
		r.frame = frameOf(picture, 0, 0, 1.5, pagePixels)
		return err
	}
	angle, fan := r.frame.fitSlope(lines)
	scale := r.frame.scale * max(bestFontSize/fontSize(lines, 0.2), 1)
	r.frame = frameOf(picture, angle, fan, scale, pagePixels)
	return nil
}

// upsideDown reads lines from all over the page both ways round, until one way is clearly the better.
// The model makes something of inverted text too, so one line does not settle it.
func (r *reader) upsideDown(ctx context.Context, regions []region) (bool, error) {
	const samples, sampleLength, clearLead = 24, 6, 20
	lines := slices.DeleteFunc(slices.Clone(regions), func(r region) bool {
		return r.length < 1.5*r.height || r.aside()
	})
	rand.New(rand.NewPCG(0, 0)).Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	var lead float32
	for _, region := range lines[:min(samples, len(lines))] {
		region.length = min(region.length, sampleLength*region.height)
		forward, backward, err := r.readBothWays(ctx, region)
		if err != nil {
			return false, err
		}
		if lead += backward.legibility() - forward.legibility(); max(lead, -lead) > clearLead {
			break
		}
	}
	return lead > 0, nil
}
