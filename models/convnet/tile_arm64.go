package convnet

var hasAVX512 bool // tests set it

// compute makes a tile's first pixels, and perhaps the rest.
func (t *tile) compute(out []float32, outStep int, in, panel []float32, pixels int) {
	t.checkBounds(out, outStep, in, panel)
	for p := 0; p < pixels; p += tilePixels / 2 {
		computeNEON(t, &out[p*outStep], outStep, &in[p*t.pixelStep], &panel[0])
	}
}

// apply takes a positive multiple of tileChannels values.
func (a *activation) apply(x []float32) { activateNEON(a, &x[0], len(x)) }

// computeNEON makes half of a tile.
//
//go:noescape
func computeNEON(t *tile, out *float32, outStep int, in, panel *float32)

//go:noescape
func activateNEON(a *activation, x *float32, n int)
