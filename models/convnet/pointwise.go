package convnet

import "countersign/models/kernel"

const (
	// With fewer inputs than this, rounding a pixel costs more than the integer product saves.
	leastRoundedInputs = 96
	// blockPixels keeps a block's inputs and outputs in the second-level cache.
	blockPixels = 96
)

// worthRounding reports whether the filter looks at one pixel, with many channels. Such filters are most of the
// recogniser's work.
func (f *filter) worthRounding() bool {
	inputs := len(f.weights[0]) - 1
	return f.height*f.width == 1 && !f.doubles &&
		inputs >= leastRoundedInputs && inputs%2 == 0 && len(f.weights)%tileChannels == 0
}

// rounded runs such a filter as a fully connected layer in 16-bit integers, which are multiplied twice as fast.
func (f *filter) rounded() operation {
	weights, bias := kernel.New(len(f.weights), len(f.weights[0])-1), make([]float32, len(f.weights))
	for output, row := range f.weights {
		bias[output] = row[0]
		copy(weights.Row(output), row[1:])
	}
	layer, activation := kernel.NewLinear(weights, bias), f.activation
	return func(w *Workspace, in []Tensor) Tensor {
		x := in[0]
		out := w.New(x.H, x.W, layer.Outputs())
		for first := 0; first < x.H*x.W; first += blockPixels {
			pixels := min(blockPixels, x.H*x.W-first)
			block := kernel.View(out.Data[first*out.C:], pixels, out.C)
			w.rounded.Set(kernel.View(x.Data[first*x.C:], pixels, x.C))
			layer.Apply(block, &w.rounded)
			activation.apply(block.Values())
		}
		return out
	}
}
