//go:build amd64 || arm64

package convnet

// checkBounds touches the last float that a tile needs of each slice, since assembly checks none.
func (t *tile) checkBounds(out []float32, outStep int, in, panel []float32) {
	reach := t.run
	if t.tapStep > 0 {
		reach = (t.run-1)*t.tapStep + tileChannels
	}
	_ = in[(tilePixels-1)*t.pixelStep+(t.rows-1)*t.rowStep+reach-1]
	_ = out[(tilePixels-1)*outStep+tileChannels-1]
	_ = panel[(t.rows*t.run+1)*tileChannels-1]
}
