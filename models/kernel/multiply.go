package kernel

import "fmt"

const (
	// A tile of the result is what twelve vector registers hold. Those of AVX-512 hold twice the rows.
	tileRows, wideRows, tileCols = 6, 12, 16
	// A panel of the right operand stays in the first-level cache, and a block of the left in the second.
	panelDepth, blockRows = 256, 240
)

// Mul sets dst to a·b. Either operand may be transposed; dst may not be, and overlaps neither.
func Mul(dst, a, b Matrix) {
	for i := range dst.Rows {
		clear(dst.Row(i))
	}
	MulAdd(dst, a, b)
}

// MulAdd adds a·b to dst, under the conditions of Mul. Fill dst with a layer's bias first.
func MulAdd(dst, a, b Matrix) {
	if a.Cols != b.Rows || dst.Rows != a.Rows || dst.Cols != b.Cols || dst.colStep != 1 {
		panic(fmt.Sprintf("kernel: cannot multiply %d×%d by %d×%d into %d×%d",
			a.Rows, a.Cols, b.Rows, b.Cols, dst.Rows, dst.Cols))
	}
	var panel [panelDepth][tileCols]float32
	for row := 0; row < a.Rows; row += blockRows {
		rows := min(blockRows, a.Rows-row)
		for k := 0; k < a.Cols; k += panelDepth {
			depth := min(panelDepth, a.Cols-k)
			for col := 0; col < b.Cols; col += tileCols {
				cols := min(tileCols, b.Cols-col)
				pack(panel[:depth], b.Block(k, col, depth, cols))
				mulPanel(dst.Block(row, col, rows, cols), a.Block(row, k, rows, depth), panel[:depth])
			}
		}
	}
}

// pack copies b into panel. Columns beyond b's keep old values, whose products are thrown away.
func pack(panel [][tileCols]float32, b Matrix) {
	if b.colStep == 1 && b.Cols == tileCols {
		for k := range panel {
			row := [tileCols]float32(b.data[k*b.rowStep:]) // through a variable, the copy is inlined
			panel[k] = row
		}
		return
	}
	for j := range min(b.Cols, tileCols) {
		at := j * b.colStep
		for k := range panel {
			panel[k][j] = b.data[at]
			at += b.rowStep
		}
	}
}

func mulPanel(dst, a Matrix, panel [][tileCols]float32) {
	if !vectorized {
		mulPanelPortable(dst, a, panel)
		return
	}
	row := 0
	for ; wide && dst.Cols == tileCols && row+wideRows <= a.Rows; row += wideRows {
		mulWideTile(&dst.data[row*dst.rowStep], dst.rowStep, &a.data[row*a.rowStep], a.rowStep, a.colStep,
			&panel[0][0], len(panel))
	}
	for ; row < a.Rows; row += tileRows {
		rows, left := min(tileRows, a.Rows-row), &a.data[row*a.rowStep]
		if dst.Cols == tileCols {
			mulTile(&dst.data[row*dst.rowStep], dst.rowStep, left, a.rowStep, a.colStep, &panel[0][0], len(panel), rows)
			continue
		}
		var edge [tileRows][tileCols]float32
		mulTile(&edge[0][0], tileCols, left, a.rowStep, a.colStep, &panel[0][0], len(panel), rows)
		for i := range rows {
			AddScaled(dst.Row(row+i), 1, edge[i][:dst.Cols])
		}
	}
}

func mulPanelPortable(dst, a Matrix, panel [][tileCols]float32) {
	for i := range a.Rows {
		var sums [tileCols]float32
		for j := 0; j < tileCols; j += 8 {
			var s0, s1, s2, s3, s4, s5, s6, s7 float32
			for k := range panel {
				x, b := a.At(i, k), (*[8]float32)(panel[k][j:])
				s0, s1, s2, s3 = s0+x*b[0], s1+x*b[1], s2+x*b[2], s3+x*b[3]
				s4, s5, s6, s7 = s4+x*b[4], s5+x*b[5], s6+x*b[6], s7+x*b[7]
			}
			copy(sums[j:], []float32{s0, s1, s2, s3, s4, s5, s6, s7})
		}
		AddScaled(dst.Row(i), 1, sums[:dst.Cols])
	}
}
