// Package kernel has the arithmetic in which neural networks spend their time. It uses AVX2, AVX-512 or NEON
// where the processor has them, and plain Go elsewhere. Every function runs on the caller's goroutine.
package kernel

import "fmt"

// Matrix is a view of float32 values. Views share their data, so slicing and transposing are free.
type Matrix struct {
	Rows, Cols int

	data             []float32
	rowStep, colStep int
}

// New returns a matrix of zeros.
func New(rows, cols int) Matrix { return View(make([]float32, rows*cols), rows, cols) }

// View reads data as a matrix, row after row.
func View(data []float32, rows, cols int) Matrix { return Strided(data, rows, cols, cols) }

// Strided reads data as a matrix whose rows begin stride values apart. Rows may overlap.
func Strided(data []float32, rows, cols, stride int) Matrix {
	// The assembly relies on this check for all of its bounds.
	if rows < 0 || cols < 0 || stride < 0 || rows > 0 && (rows-1)*stride+cols > len(data) {
		panic(fmt.Sprintf("kernel: %d values do not hold %d rows of %d, %d apart", len(data), rows, cols, stride))
	}
	return Matrix{Rows: rows, Cols: cols, data: data, rowStep: stride, colStep: 1}
}

// T returns the transpose.
func (m Matrix) T() Matrix {
	return Matrix{Rows: m.Cols, Cols: m.Rows, data: m.data, rowStep: m.colStep, colStep: m.rowStep}
}

// Block returns the part of m that begins at row and col.
func (m Matrix) Block(row, col, rows, cols int) Matrix {
	if min(row, col, rows, cols) < 0 || row+rows > m.Rows || col+cols > m.Cols {
		panic(fmt.Sprintf("kernel: no %d×%d block at %d,%d of a %d×%d matrix", rows, cols, row, col, m.Rows, m.Cols))
	}
	m.Rows, m.Cols = rows, cols
	if rows > 0 && cols > 0 {
		m.data = m.data[row*m.rowStep+col*m.colStep:]
	}
	return m
}

// At returns one value.
func (m Matrix) At(row, col int) float32 { return m.data[row*m.rowStep+col*m.colStep] }

// Row returns the values of a row, to read or to change. The matrix must not be transposed.
func (m Matrix) Row(row int) []float32 {
	if m.colStep != 1 {
		panic("kernel: the rows of a transposed matrix are not contiguous")
	}
	return m.data[row*m.rowStep:][:m.Cols:m.Cols]
}

// Values returns all values, row after row. The matrix must be stored that way, without gaps.
func (m Matrix) Values() []float32 {
	if m.colStep != 1 || m.rowStep != m.Cols {
		panic("kernel: the matrix is not contiguous")
	}
	return m.data[:m.Rows*m.Cols]
}

// Clone returns a copy that is stored row after row.
func (m Matrix) Clone() Matrix {
	clone := New(m.Rows, m.Cols)
	for i := range m.Rows {
		row := clone.Row(i)
		if m.colStep == 1 {
			copy(row, m.Row(i))
			continue
		}
		for j := range row {
			row[j] = m.At(i, j)
		}
	}
	return clone
}
