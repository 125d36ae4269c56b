package pdf

import (
	"bytes"
	"testing"
)

func TestAHeapKeepsItsBytesAndLeavesNoneBehind(t *testing.T) {
	for _, size := range []uint64{usualMemory / 2, usualMemory, usualMemory + wasmPageSize, wasmPageSize} {
		h := newHeap(0, memoryLimit)
		first := h.Reallocate(wasmPageSize)
		if cap(first) != usualMemory {
			t.Fatalf("a new heap holds %d bytes", cap(first))
		}
		first[0] = 1
		grown := h.Reallocate(size)
		if uint64(len(grown)) != size || grown[0] != 1 || bytes.Count(grown, []byte{0}) != len(grown)-1 {
			t.Fatalf("grown to %d bytes, it is not its first byte and zeros", size)
		}
		copy(grown, bytes.Repeat([]byte{2}, len(grown)))
		h.Free()
	}
}
