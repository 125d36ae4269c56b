// Package picture decodes an image file into its pages as a person sees them, within a memory limit.
// OCR and the approver get the same picture, so the boxes that OCR stores line up with what is shown.
package picture

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	_ "image/gif" // registers the format, as do the other blank imports
	_ "image/jpeg"
	_ "image/png"
	"math"

	"github.com/hhrutter/tiff"
	_ "golang.org/x/image/bmp"
	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"
	_ "golang.org/x/image/webp"
	"golang.org/x/sync/semaphore"

	"countersign/documents/build"
)

const (
	maxPages   = 100
	maxPixels  = 72_000_000
	maxDecoded = 256 << 20 // bytes
	// keptPixels is a little more than a page at 400 dpi. A larger picture is reduced to it.
	keptPixels = 16_000_000
)

// ErrUndecodable means that the file is damaged, or uses a kind of compression that is not supported.
var ErrUndecodable = errors.New("the image cannot be decoded")

// decoding bounds the bytes of all pictures that are at their full size.
var decoding = semaphore.NewWeighted(maxDecoded)

// Count returns how many pages a file has. It refuses one that is over a limit, without decoding it.
func Count(data []byte) (int, error) {
	pages, err := pagesOf(data)
	return len(pages), err
}

// Page returns one page, counted from 0.
func Page(ctx context.Context, data []byte, number int) (image.Image, error) {
	pages, err := pagesOf(data)
	if err != nil {
		return nil, err
	}
	if number < 0 || number >= len(pages) {
		return nil, build.Refuse(build.CodeNoSuchPage, "The image has no page %d: it has %d.", number+1, len(pages))
	}
	return pages[number].decode(ctx, data)
}

// A page is what the file's tags say about one of its pictures.
type page struct {
	directory   int64   // its offset in a TIFF, else 0
	orientation int     // as in Exif
	tallness    float64 // of a pixel, if not square: a fax in standard mode has twice as many across as down
	progressive bool
	bytes       int64 // that decoding it takes
}

func pagesOf(data []byte) ([]page, error) {
	pages := []page{jpegPage(data)}
	if tags := tagsOf(data); tags != nil {
		pages = tags.pages()
	}
	if len(pages) > maxPages {
		return nil, build.Refuse(build.CodeTooLarge,
			"The image has more than %d pages. Split it into smaller files.", maxPages)
	}
	if len(pages) == 0 {
		return nil, fmt.Errorf("%w: it has no pages", ErrUndecodable)
	}
	for i := range pages {
		if err := pages[i].measure(data); err != nil {
			return nil, err
		}
	}
	return pages, nil
}

// measure sets p.bytes, or refuses a picture that is over a limit.
func (p *page) measure(data []byte) (err error) {
	var config image.Config
	if p.directory > 0 {
		config, err = tiff.DecodeConfigAt(bytes.NewReader(data), p.directory)
	} else {
		config, _, err = image.DecodeConfig(bytes.NewReader(data))
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUndecodable, err)
	}
	pixels := float64(config.Width) * float64(config.Height)
	if limit := min(maxPixels, maxDecoded/p.bytesPerPixel(config.ColorModel)); pixels > limit {
		return build.Refuse(build.CodeTooLarge,
			"The image has %d by %d pixels, and the limit for its kind is %.0f million. Save it at a lower resolution.",
			config.Width, config.Height, limit/1e6)
	}
	if pixels == 0 {
		return fmt.Errorf("%w: it has no pixels", ErrUndecodable)
	}
	p.bytes = int64(pixels * p.bytesPerPixel(config.ColorModel))
	return nil
}

func (p *page) bytesPerPixel(model color.Model) float64 {
	size := 4.0
	switch model {
	case color.GrayModel:
		size = 1
	case color.YCbCrModel:
		size = 3
	case color.RGBA64Model, color.NRGBA64Model, color.CMYKModel:
		size = 8
	}
	if p.progressive {
		return 5 * size // the decoder holds every coefficient, in four bytes
	}
	return size
}

func (p *page) decode(ctx context.Context, data []byte) (_ image.Image, err error) {
	if err := decoding.Acquire(ctx, p.bytes); err != nil {
		return nil, err
	}
	defer decoding.Release(p.bytes)
	var stored image.Image
	if p.directory > 0 {
		stored, err = tiff.DecodeAt(bytes.NewReader(data), p.directory)
	} else {
		stored, _, err = image.Decode(bytes.NewReader(data))
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUndecodable, err)
	}
	return p.shown(stored), nil
}

// turns has, for each Exif orientation, the matrix that takes a stored direction to the one that is shown.
var turns = map[int][4]float64{
	2: {-1, 0, 0, 1}, 3: {-1, 0, 0, -1}, 4: {1, 0, 0, -1},
	5: {0, 1, 1, 0}, 6: {0, -1, 1, 0}, 7: {0, -1, -1, 0}, 8: {0, 1, -1, 0},
}

func (p *page) shown(stored image.Image) image.Image {
	bounds := stored.Bounds()
	width, height, tallness := float64(bounds.Dx()), float64(bounds.Dy()), 1.0
	if p.tallness > 0.2 && p.tallness < 5 && math.Abs(p.tallness-1) > 0.1 {
		tallness = p.tallness
	}
	scale := min(math.Sqrt(keptPixels/(width*height*tallness)), 1)
	turn, turned := turns[p.orientation]
	if !turned && scale == 1 && tallness == 1 {
		return stored
	} else if !turned {
		turn = [4]float64{1, 0, 0, 1}
	}
	a, b, c, d := turn[0]*scale, turn[1]*scale*tallness, turn[2]*scale, turn[3]*scale*tallness
	across, down := a*width+b*height, c*width+d*height
	shown := image.NewRGBA(image.Rect(0, 0, max(int(math.Abs(across)), 1), max(int(math.Abs(down)), 1)))
	toShown := f64.Aff3{a, b, max(-across, 0), c, d, max(-down, 0)}
	draw.ApproxBiLinear.Transform(shown, toShown, stored, bounds, draw.Src, nil)
	return shown
}
