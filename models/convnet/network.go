// Package convnet runs PP-OCR's two networks from their ONNX files, in Go and without cgo.
//
// It is no general runtime: it knows the patterns of operators in those files, whose digests are pinned, and fuses
// each pattern into one step. Every tensor is an image with its channels last. A sequence is an image of one row,
// so the graph's reshapes and transposes cost nothing.
package convnet

import (
	"context"
	"runtime"
	"slices"

	"countersign/models/kernel"
)

// A Tensor holds H rows of W pixels of C channels.
type Tensor struct {
	H, W, C int
	Data    []float32
}

// Pixel returns the channels of the i-th pixel, counted along the rows.
func (t Tensor) Pixel(i int) []float32 { return t.Data[i*t.C : (i+1)*t.C] }

// A Network may be run by many goroutines at once, each with its own Workspace.
type Network struct {
	steps   []step
	lastUse map[int]int // the last step that reads each value
}

// An operation leaves its inputs as they are.
type operation func(w *Workspace, in []Tensor) Tensor

// Value 0 is the network's input, and step i makes value i+1.
type step struct {
	inputs []int
	run    operation
}

// Run returns the network's logits: a final sigmoid or softmax is left to the caller. It releases the input.
func (n *Network) Run(ctx context.Context, w *Workspace, input Tensor) (Tensor, error) {
	values := append(make([]Tensor, 0, len(n.steps)+1), input)
	var in []Tensor
	for i, s := range n.steps {
		if err := ctx.Err(); err != nil {
			return Tensor{}, err
		}
		runtime.Gosched() // a request that waits for this core need not wait for the whole page
		in = in[:0]
		for _, value := range s.inputs {
			in = append(in, values[value])
		}
		values = append(values, s.run(w, in))
		for _, value := range s.inputs {
			if n.lastUse[value] == i {
				w.Release(values[value])
			}
		}
	}
	return values[len(n.steps)], nil
}

// A Workspace recycles the memory of tensors. Its zero value is ready.
type Workspace struct {
	free    [][]float32
	rounded kernel.Quantized
}

// New returns a tensor whose contents are arbitrary.
func (w *Workspace) New(height, width, channels int) Tensor {
	size := height * width * channels
	room := size + tilePixels*maxStride*channels // the last tile of a convolution reads past the end
	best := -1
	for i, buffer := range w.free {
		if cap(buffer) >= room && (best < 0 || cap(buffer) < cap(w.free[best])) {
			best = i
		}
	}
	if best < 0 {
		if len(w.free) > 0 {
			w.free = w.free[1:] // it is too small, and to keep all such would add up
		}
		return Tensor{height, width, channels, make([]float32, size, room)}
	}
	data := w.free[best][:size]
	w.free = slices.Delete(w.free, best, best+1)
	return Tensor{height, width, channels, data}
}

// Release lets the workspace use a tensor's memory again.
func (w *Workspace) Release(t Tensor) { w.free = append(w.free, t.Data) }
