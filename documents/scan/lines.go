package scan

import (
	"context"
	"image"
	"image/color"
	"image/draw"

	"countersign/models/cores"
	"countersign/models/ocr"
	"countersign/models/parallel"
)

// Each line that is being read takes a core, and about 20 MB.
var linesAtOnce = min(cores.Count, 4)

// readLines reads each region. One that lies aside is read whichever way round is the more legible.
func (r *reader) readLines(ctx context.Context, regions []region) ([]line, error) {
	lines := make([]line, len(regions))
	return lines, parallel.Each(ctx, len(lines), linesAtOnce, func(ctx context.Context, i int) (err error) {
		if !regions[i].aside() {
			lines[i], err = r.readLine(ctx, regions[i])
			return err
		}
		var backward line
		if lines[i], backward, err = r.readBothWays(ctx, regions[i]); backward.legibility() > lines[i].legibility() {
			lines[i] = backward
		}
		return err
	})
}

// wordsOf returns the words of a line in the page's flow. pageSize is the page's usual font size.
func (r *reader) wordsOf(ctx context.Context, l line, m *marks, pageSize float64) (_ []word, err error) {
	if dash, alone := m.dashAlone(l.region, pageSize); alone {
		return []word{dash}, nil
	}
	// A tick box looks like Chinese to the model, and puts it off the letters nearby.
	if boxes := m.boxesIn(l); len(boxes) > 0 {
		l, err = r.readLine(ctx, l.region, boxes...)
	}
	return l.words(m, pageSize), err
}

// readLine reads a long line in pieces, cut at wide gaps: the model learnt from short lines, and skips letters in long.
func (r *reader) readLine(ctx context.Context, region region, leftOut ...box) (line, error) {
	const piece = 12 * ocr.LineHeight
	picture := r.frame.line(r.picture, region)
	for _, b := range leftOut {
		column := func(x float64) int {
			along, _ := region.offset(point{x, centreOf(b.Rect).y})
			return int((along + region.length/2) / region.height * ocr.LineHeight)
		}
		ground := image.NewUniform(color.Gray{uint8(percentiles(picture)(50))})
		covered := image.Rect(column(b.Left-2), 0, column(b.Right+2), ocr.LineHeight)
		draw.Draw(picture, covered, ground, image.Point{}, draw.Src)
	}
	l, width := line{region: region, gaps: gapsOf(picture)}, picture.Rect.Dx()
	for left, right := 0, 0; left < width; left = right {
		if right = width; width-left > 2*piece {
			cut := between(l.gaps, float64(left+piece), float64(left+piece*7/4))
			right = int(cut.left+cut.right) / 2
		}
		characters, err := r.model.Recognise(ctx, picture, left, right)
		if err != nil {
			return line{}, err
		}
		if len(characters) > 0 {
			characters[0].Space = 0.5 // the model has not seen what came before
		}
		l.characters = append(l.characters, characters...)
	}
	return l, nil
}

func (r *reader) readBothWays(ctx context.Context, region region) (forward, backward line, err error) {
	if forward, err = r.readLine(ctx, region); err == nil {
		backward, err = r.readLine(ctx, region.reversed())
	}
	return forward, backward, err
}
