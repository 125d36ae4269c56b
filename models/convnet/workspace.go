package convnet

import (
	"slices"

	"countersign/models/kernel"
)

// A Workspace places tensors in one block of memory, which it keeps from run to run. Its zero value is ready.
type Workspace struct {
	memory  []float32
	held    []place // in order
	rounded kernel.Quantized
}

type place struct{ start, end int }

// New returns a tensor whose contents are arbitrary.
func (w *Workspace) New(height, width, channels int) Tensor {
	size := height * width * channels
	// The last tile of a convolution reads past the end. A tensor starts on a cache line, as wide loads like.
	room := (size + tilePixels*maxStride*channels + tileChannels) &^ (tileChannels - 1)
	start, next := 0, 0
	for ; next < len(w.held) && w.held[next].start-start < room; next++ {
		start = w.held[next].end
	}
	end := start + room
	w.held = slices.Insert(w.held, next, place{start, end})
	if end > len(w.memory) {
		w.memory = make([]float32, end+end/4) // tensors that are held stay in the old block
	}
	return Tensor{height, width, channels, w.memory[start : start+size : end], start}
}

// Release lets the workspace use a tensor's memory again.
func (w *Workspace) Release(t Tensor) {
	w.held = slices.DeleteFunc(w.held, func(p place) bool { return p.start == t.start })
}
