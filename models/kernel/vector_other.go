//go:build !amd64 || purego

package kernel

var vectorized, wide bool

const unreachable = "kernel: no vector instructions"

func mulTile(*float32, int, *float32, int, int, *float32, int, int) { panic(unreachable) }

func linearTile(*float32, int, *int16, *int16, int, *float32, *float32, *float32, int, *int16) {
	panic(unreachable)
}

func mulWideTile(*float32, int, *float32, int, int, *float32, int) { panic(unreachable) }

func linearWideTile(*float32, int, *int16, *int16, int, *float32, *float32, *float32, int, *int16) {
	panic(unreachable)
}

func roundScaled(*int16, *float32, int, float32) { panic(unreachable) }
func dot(*float32, *float32, int) float32        { panic(unreachable) }
func addScaled(*float32, *float32, int, float32) { panic(unreachable) }
func expBelow(*float32, int, float32)            { panic(unreachable) }
func gelu(*float32, int)                         { panic(unreachable) }
