package convnet

// A tile's sums fill twelve registers of AVX-512, or those of AVX2 twice.
const (
	tilePixels   = 12
	tileChannels = 16
)

// An activation gives x*clamp(slope*x+offset, 0, 1)*scale + shift, a form that covers all that are fused.
type activation struct{ slope, offset, scale, shift float32 }

var (
	identity  = activation{offset: 1, scale: 1}
	relu      = activation{slope: 1e20, scale: 1}
	hardSwish = activation{slope: 1.0 / 6, offset: 0.5, scale: 1}
)

func (a *activation) applyPortably(values []float32) {
	for i, x := range values {
		values[i] = x*min(max(a.slope*x+a.offset, 0), 1)*a.scale + a.shift
	}
}

// A tile describes the convolution of a few neighbouring pixels. Steps are counted in floats.
type tile struct {
	pixelStep, rowStep int
	rows, run          int // a pixel's inputs are rows runs of floats, or of taps if depthwise
	tapStep            int // 0 unless depthwise
	activation
}

// store computes a tile, and keeps no more than the given pixels and channels of it.
func (t *tile) store(out []float32, outStep int, in, panel []float32, pixels, channels int) {
	if pixels = min(pixels, tilePixels); pixels == tilePixels && channels >= tileChannels {
		t.compute(out, outStep, in, panel, pixels)
		return
	}
	var whole [tilePixels * tileChannels]float32
	t.compute(whole[:], tileChannels, in, panel, pixels)
	for p := range pixels {
		copy(out[p*outStep:], whole[p*tileChannels:][:min(channels, tileChannels)])
	}
}

func (t *tile) computePortably(out []float32, outStep int, in, panel []float32, pixels int) {
	for p := range pixels {
		sums, weights := [tileChannels]float32(panel), panel[tileChannels:]
		for row := range t.rows {
			from := in[p*t.pixelStep+row*t.rowStep:]
			for i := range t.run {
				if w := (*[tileChannels]float32)(weights); t.tapStep > 0 {
					for c, x := range (*[tileChannels]float32)(from[i*t.tapStep:]) {
						sums[c] += x * w[c]
					}
				} else {
					x := from[i]
					for c := range w {
						sums[c] += x * w[c]
					}
				}
				weights = weights[tileChannels:]
			}
		}
		t.applyPortably(sums[:])
		copy(out[p*outStep:], sums[:])
	}
}
