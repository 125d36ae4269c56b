package convnet

import "golang.org/x/sys/cpu"

var (
	hasAVX2   = cpu.X86.HasAVX2 && cpu.X86.HasFMA
	hasAVX512 = hasAVX2 && cpu.X86.HasAVX512F
)

// compute makes a tile's first pixels, and perhaps the rest.
func (t *tile) compute(out []float32, outStep int, in, panel []float32, pixels int) {
	if !hasAVX2 {
		t.computePortably(out, outStep, in, panel, pixels)
		return
	}
	t.checkBounds(out, outStep, in, panel)
	if hasAVX512 {
		computeAVX512(t, &out[0], outStep, &in[0], &panel[0])
		return
	}
	for p := 0; p < pixels; p += tilePixels / 2 {
		computeAVX2(t, &out[p*outStep], outStep, &in[p*t.pixelStep], &panel[0])
	}
}

// apply takes a positive multiple of tileChannels values.
func (a *activation) apply(x []float32) {
	if hasAVX2 {
		activateAVX2(a, &x[0], len(x))
	} else {
		a.applyPortably(x)
	}
}

// computeAVX2 makes half of a tile.
//
//go:noescape
func computeAVX2(t *tile, out *float32, outStep int, in, panel *float32)

//go:noescape
func computeAVX512(t *tile, out *float32, outStep int, in, panel *float32)

//go:noescape
func activateAVX2(a *activation, x *float32, n int)
