package kernel

import (
	"fmt"
	"math"
)

// quantizedLength is the Euclidean length to which each vector is scaled before it is rounded to 16 bits.
// No element is larger than the length, and by Cauchy–Schwarz no partial dot product is larger than its
// square, so nothing overflows, whatever outliers the activations have. The rounding error is about that
// of float16, and AVX2 multiplies 16-bit integers twice as fast as float32.
const quantizedLength = 32000

// Linear is a fully connected layer with 16-bit weights. It is safe for concurrent use.
type Linear struct {
	inputs, outputs int
	// weights holds a panel for each tileCols outputs. In a panel, each pair of inputs has the two weights
	// of the first output, then those of the second, and so on.
	weights      []int16
	scales, bias []float32
}

// NewLinear packs weights, which has a row for each output. The bias may be nil. The layer must have
// an even number of inputs, and a multiple of 16 outputs.
func NewLinear(weights Matrix, bias []float32) *Linear {
	outputs, inputs := weights.Rows, weights.Cols
	if inputs == 0 || inputs%2 != 0 || outputs%tileCols != 0 {
		panic(fmt.Sprintf("kernel: a layer cannot have %d inputs and %d outputs", inputs, outputs))
	}
	l := &Linear{inputs, outputs, make([]int16, outputs*inputs), make([]float32, outputs), make([]float32, outputs)}
	copy(l.bias, bias)
	row := make([]int16, inputs)
	for out := range outputs {
		l.scales[out] = quantize(row, weights.Row(out))
		panel := l.weights[out/tileCols*tileCols*inputs+out%tileCols*2:]
		for k := 0; k < inputs; k += 2 {
			*(*[2]int16)(panel[k*tileCols:]) = [2]int16(row[k:])
		}
	}
	return l
}

// Outputs returns the width of the layer's output.
func (l *Linear) Outputs() int { return l.outputs }

// Quantized is the input of a Linear. Its zero value is ready for Set, which reuses its memory.
type Quantized struct {
	rows, cols int
	values     []int16
	scales     []float32
}

// Set rounds each row of x to 16 bits.
func (q *Quantized) Set(x Matrix) {
	padded := (x.Rows + wideRows - 1) / wideRows * wideRows
	if len(q.values) < padded*x.Cols || len(q.scales) < padded {
		q.values, q.scales = make([]int16, padded*x.Cols), make([]float32, padded)
	}
	q.rows, q.cols = x.Rows, x.Cols
	for i := range x.Rows {
		q.scales[i] = quantize(q.values[i*x.Cols:][:x.Cols], x.Row(i))
	}
}

// quantize rounds x into dst, and returns the factor that leads back.
func quantize(dst []int16, x []float32) float32 {
	length := float32(math.Sqrt(float64(Dot(x, x))))
	if length == 0 {
		clear(dst)
		return 0
	}
	factor, done := quantizedLength/length, 0
	if vectorized && len(x) >= 16 {
		done = len(x) &^ 15
		roundScaled(&dst[0], &x[0], done, factor)
	}
	for i := done; i < len(x); i++ {
		dst[i] = int16(math.RoundToEven(float64(x[i] * factor)))
	}
	return length / quantizedLength
}

// Apply sets each row of dst to the layer's output for that row of x.
func (l *Linear) Apply(dst Matrix, x *Quantized) {
	if x.cols != l.inputs || dst.Cols != l.outputs || dst.Rows != x.rows || dst.colStep != 1 {
		panic(fmt.Sprintf("kernel: a layer from %d to %d cannot turn %d×%d into %d×%d",
			l.inputs, l.outputs, x.rows, x.cols, dst.Rows, dst.Cols))
	}
	size, tile, height := tileCols*l.inputs, linearTile, tileRows
	if wide {
		tile, height = linearWideTile, wideRows
	}
	for col := 0; col < l.outputs; col += tileCols {
		panel := l.weights[col*l.inputs:][:size]
		if !vectorized {
			l.applyPortable(dst, x, panel, col)
			continue
		}
		for row := 0; row < x.rows; row += height {
			// The weights come from main memory, so each of the first tiles prefetches a quarter of the next panel.
			ahead := min(col*l.inputs+size+min(row/height, 3)*size/4, len(l.weights)-1)
			tile(&dst.data[row*dst.rowStep+col], dst.rowStep, &x.values[row*x.cols], &panel[0], l.inputs,
				&x.scales[row], &l.scales[col], &l.bias[col], min(height, x.rows-row), &l.weights[ahead])
		}
	}
}

func (l *Linear) applyPortable(dst Matrix, x *Quantized, panel []int16, col int) {
	for i := range x.rows {
		in, out := x.values[i*x.cols:][:x.cols], dst.Row(i)
		for j := 0; j < tileCols; j += 4 {
			var s0, s1, s2, s3 int32
			for k := 0; k+1 < len(in); k += 2 {
				a, b, w := int32(in[k]), int32(in[k+1]), (*[8]int16)(panel[k*tileCols+2*j:])
				s0, s1 = s0+a*int32(w[0])+b*int32(w[1]), s1+a*int32(w[2])+b*int32(w[3])
				s2, s3 = s2+a*int32(w[4])+b*int32(w[5]), s3+a*int32(w[6])+b*int32(w[7])
			}
			for n, sum := range [...]int32{s0, s1, s2, s3} {
				out[col+j+n] = float32(sum)*x.scales[i]*l.scales[col+j+n] + l.bias[col+j+n]
			}
		}
	}
}
