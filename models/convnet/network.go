// Package convnet runs PP-OCR's two networks from their ONNX files, in Go and without cgo.
//
// It is no general runtime: it knows the patterns of operators in those files, whose digests are pinned, and fuses
// each pattern into one step. Every tensor is an image with its channels last. A sequence is an image of one row,
// so the graph's reshapes and transposes cost nothing.
package convnet

import (
	"context"
	"runtime"
)

// A Tensor holds H rows of W pixels of C channels.
type Tensor struct {
	H, W, C int
	Data    []float32
	start   int // of its place in its workspace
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
			w.held = nil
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
