//go:build (amd64 || arm64) && !purego

package kernel

// mulTile adds to the first rows of a tile the product of a's rows and a packed panel.
//
//go:noescape
func mulTile(dst *float32, dstStep int, a *float32, rowStep, colStep int, panel *float32, depth, rows int)

// linearTile sets the first rows of a tile. It reads tileRows rows of x, however few it writes.
//
//go:noescape
func linearTile(dst *float32, dstStep int, x, panel *int16, inputs int, xScales, scales, bias *float32, rows int,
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
