//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

// These are variables so that tests can compare the paths.
var (
	vectorized = cpu.X86.HasAVX2 && cpu.X86.HasFMA
	wide       = vectorized && cpu.X86.HasAVX512F && cpu.X86.HasAVX512VNNI
)

// mulWideTile is mulTile for exactly wideRows rows.
//
//go:noescape
func mulWideTile(dst *float32, dstStep int, a *float32, rowStep, colStep int, panel *float32, depth int)

// linearWideTile is linearTile for up to wideRows rows.
//
//go:noescape
func linearWideTile(dst *float32, dstStep int, x, panel *int16, inputs int, xScales, scales, bias *float32, rows int,
	prefetch *int16)
