//go:build !(amd64 || arm64) || purego

package kernel

var vectorized bool

func mulTile(*float32, int, *float32, int, int, *float32, int, int) { panic(unreachable) }

func linearTile(*float32, int, *int16, *int16, int, *float32, *float32, *float32, int, *int16) {
	panic(unreachable)
}

func roundScaled(*int16, *float32, int, float32) { panic(unreachable) }
func dot(*float32, *float32, int) float32        { panic(unreachable) }
func addScaled(*float32, *float32, int, float32) { panic(unreachable) }
func expBelow(*float32, int, float32)            { panic(unreachable) }
func gelu(*float32, int)                         { panic(unreachable) }
