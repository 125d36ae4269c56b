package pdf

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"countersign/documents/build"
)

func TestCacheIsNamedForTheRuntimeInUse(t *testing.T) {
	required, err := os.ReadFile("../../go.mod")
	if err != nil || !strings.Contains(string(required), "/wazy "+wazyVersion+"\n") {
		t.Errorf("set wazyVersion to the version in go.mod (%v)", err)
	}
}

// wazy 0.9.1 fails this: it keeps up to 64 closed instances, each with its heap.
func TestAnInstancesMemoryIsFreed(t *testing.T) {
	data, err := os.ReadFile("../testdata/statement.pdf")
	if err != nil {
		t.Fatal(err)
	}
	liveAfter := func(files int) uint64 {
		for range files {
			if err := Read(t.Context(), data, nil, new(build.Builder)); err != nil {
				t.Fatal(err)
			}
			if _, err := Render(t.Context(), data, 0); err != nil {
				t.Fatal(err)
			}
			runtime.GC()
			runtime.GC() // the second empties spareHeaps
		}
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc
	}
	if first, later := liveAfter(1), liveAfter(8); later > first+usualMemory {
		t.Errorf("the heap grew from %d to %d MiB", first>>20, later>>20)
	}
}
