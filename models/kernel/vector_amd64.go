//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

// These are variables so that tests can compare the paths.
var (
	vectorized = cpu.X86.HasAVX2 && cpu.X86.HasFMA
	wide       = vectorized && cpu.X86.HasAVX512F && cpu.X86.HasAVX512VNNI
)

// mulTile adds to the first rows of a tile the product of a's rows and a packed panel.
//
//go:noescape
func mulTile(dst *float32, dstStep int, a *float32, rowStep, colStep int, panel *float32, depth, rows int)

// linearTile sets the first rows of a tile. It reads tileRows rows of x, however few it writes.
//
//go:noescape
func linearTile(dst *float32, dstStep int, x, panel *int16, inputs int, xScales, scales, bias *float32, rows int,
	prefetch *int16)

// mulWideTile is mulTile for exactly wideRows rows.
//
//go:noescape
func mulWideTile(dst *float32, dstStep int, a *float32, rowStep, colStep int, panel *float32, depth int)

// linearWideTile is linearTile for up to wideRows rows.
//
//go:noescape
func linearWideTile(dst *float32, dstStep int, x, panel *int16, inputs int, xScales, scales, bias *float32, rows int,
	prefetch *int16)

// roundScaled takes a positive multiple of 16 values, and the functions after it one of 8.
//
//go:noescape
func roundScaled(dst *int16, x *float32, n int, factor float32)

//go:noescape
func dot(x, y *float32, n int) float32

//go:noescape
func addScaled(dst, x *float32, n int, factor float32)

// expBelow sets each x to exp(x - top), where no x is above top.
//
//go:noescape
func expBelow(x *float32, n int, top float32)

//go:noescape
func gelu(x *float32, n int)
