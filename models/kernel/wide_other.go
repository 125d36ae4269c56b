//go:build !amd64 || purego

package kernel

var wide bool

const unreachable = "kernel: no such vector instructions"

func mulWideTile(*float32, int, *float32, int, int, *float32, int) { panic(unreachable) }

func linearWideTile(*float32, int, *int16, *int16, int, *float32, *float32, *float32, int, *int16) {
	panic(unreachable)
}
