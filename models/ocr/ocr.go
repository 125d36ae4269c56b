// Package ocr runs PP-OCR: one network finds where a picture has text, and the other reads a line of it.
// What to make of a whole page is for package scan.
package ocr

import (
	"context"
	"image"
	"os"
	"sync"

	"countersign/models"
	"countersign/models/convnet"
	"countersign/models/kernel"
	"countersign/models/parallel"
)

const (
	// SideUnit divides the width and the height of what Detect is given.
	SideUnit = 32
	// LineHeight is the height of what Recognise is given.
	LineHeight = 48
	// stepWidth is how many columns of a line make one step of the recogniser's output.
	stepWidth = 8
	// The detector's memory is 150 bytes for each pixel, so it sees a page in bands, and few of them at once.
	bandPixels, bandsAtOnce = 600_000, 2
)

// A Model is safe for concurrent use.
type Model struct {
	detector, recogniser *convnet.Network
	alphabet             alphabet
	bandSpaces           chan *convnet.Workspace // those that are not in use
	lineSpaces           sync.Pool
}

// Load reads the model from a folder that has models.OCR.
func Load(folder models.Folder) (*Model, error) {
	m := Model{bandSpaces: make(chan *convnet.Workspace, bandsAtOnce)}
	m.lineSpaces.New = func() any { return new(convnet.Workspace) }
	for range bandsAtOnce {
		m.bandSpaces <- new(convnet.Workspace)
	}
	var err error
	// Rounding would hardly speed the detector up, and the least change in a line's outline changes how it is read.
	if m.detector, _, err = loadNetwork(folder.Path(models.TextDetector), false); err != nil {
		return nil, err
	}
	var characters string
	m.recogniser, characters, err = loadNetwork(folder.Path(models.TextRecogniser), true)
	m.alphabet = alphabetOf(characters)
	return &m, err
}

func loadNetwork(path string, rounding bool) (network *convnet.Network, characters string, err error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, "", err
	}
	network, err = convnet.Load(file, rounding)
	return network, convnet.Metadata(file, "character"), err
}

// The detector was trained on colours that were normalised as ImageNet's.
var mean, deviation = [3]float32{0.485, 0.456, 0.406}, [3]float32{0.229, 0.224, 0.225}

// Detect gives, for each pixel, how likely it is to lie in the core of a line of text, from 0 to 255.
// The core is the line shrunk on every side, so that lines do not touch.
func (m *Model) Detect(ctx context.Context, picture *image.Gray) (*image.Gray, error) {
	const margin = SideUnit // gives a band its context
	width, height := picture.Rect.Dx(), picture.Rect.Dy()
	bands := (width*height-1)/bandPixels + 1
	band := ((height/SideUnit-1)/bands + 1) * SideUnit
	likelihood := image.NewGray(picture.Rect)
	return likelihood, parallel.Each(ctx, (height-1)/band+1, bandsAtOnce, func(ctx context.Context, index int) error {
		w := <-m.bandSpaces
		defer func() { m.bandSpaces <- w }()
		top := index * band
		from, bottom := max(top-margin, 0), min(top+band, height)
		logits, err := m.detectBand(ctx, w, picture.Pix[from*width:min(bottom+margin, height)*width], width)
		if err != nil {
			return err
		}
		defer w.Release(logits)
		for i, logit := range logits.Data[(top-from)*width : (bottom-from)*width] {
			if logit > -6 { // below that it rounds to 0
				likelihood.Pix[top*width+i] = uint8(255 * convnet.Sigmoid(logit))
			}
		}
		return nil
	})
}

func (m *Model) detectBand(ctx context.Context, w *convnet.Workspace, shades []uint8, width int) (convnet.Tensor, error) {
	in := w.New(len(shades)/width, width, 3)
	for i, shade := range shades {
		for c := range 3 {
			in.Data[3*i+c] = (float32(shade)/255 - mean[c]) / deviation[c]
		}
	}
	return m.detector.Run(ctx, w, in)
}

// Recognise reads a range of the columns of a picture of one line.
func (m *Model) Recognise(ctx context.Context, line *image.Gray, left, right int) ([]Character, error) {
	w := m.lineSpaces.Get().(*convnet.Workspace)
	defer m.lineSpaces.Put(w)
	in := w.New(LineHeight, ((right-left)/stepWidth+2)*stepWidth, 3)
	clear(in.Data) // in training, lines were padded on the right with zeros
	for y := range LineHeight {
		for x, shade := range line.Pix[y*line.Stride:][left:right] {
			pixel, value := in.Pixel(y*in.W+x), float32(shade)/127.5-1
			pixel[0], pixel[1], pixel[2] = value, value, value
		}
	}
	out, err := m.recogniser.Run(ctx, w, in)
	if err != nil {
		return nil, err
	}
	defer w.Release(out)
	steps := make([]step, out.W)
	for i := range steps {
		kernel.Softmax(out.Pixel(i))
		steps[i] = m.alphabet.step(out.Pixel(i))
	}
	return decode(steps, float64(left)), nil
}
