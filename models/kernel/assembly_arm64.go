//go:build !purego

package kernel

var vectorized = true // every such processor has NEON
