package pdf

import (
	"sync"

	"github.com/samyfodil/wazy/api"
)

// Sizes of an instance's memory.
const usualMemory, memoryLimit = 32 << 20, 256 << 20

// A heap is the memory of one instance. wazy's own would start every instance
// with as much as the largest file has ever needed.
type heap struct{ bytes []byte }

// spareHeaps are empty, and of the usual capacity.
var spareHeaps = sync.Pool{New: func() any { return &heap{make([]byte, 0, usualMemory)} }}

func newHeap(_, _ uint64) api.LinearMemory { return spareHeaps.Get().(*heap) }

// Reallocate grows the heap. wazy keeps size within memoryLimit.
func (h *heap) Reallocate(size uint64) []byte {
	if size > uint64(cap(h.bytes)) {
		h.bytes = append(make([]byte, 0, max(size, min(2*size, memoryLimit))), h.bytes...)
	}
	h.bytes = h.bytes[:size]
	return h.bytes
}

// Free wipes a heap of the usual size for the next instance, which may read another lender's file.
func (h *heap) Free() {
	if cap(h.bytes) == usualMemory {
		clear(h.bytes)
		spareHeaps.Put(&heap{h.bytes[:0]})
	}
	h.bytes = nil
}
