//go:build !amd64 && !arm64

package convnet

var hasAVX512 bool // tests set it

func (t *tile) compute(out []float32, outStep int, in, panel []float32, pixels int) {
	t.computePortably(out, outStep, in, panel, pixels)
}

func (a *activation) apply(x []float32) { a.applyPortably(x) }
