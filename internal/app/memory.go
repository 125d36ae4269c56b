package app

import (
	"context"
	"os"
	"runtime/debug"

	"countersign/models"
)

const (
	// serviceMemory leaves room within 1 GiB for what the Go runtime does not count, such as SQLite's buffers.
	serviceMemory = 640 << 20
	// weightsMemory is what the loaded models keep. Within serviceMemory, it would leave the collector running all the time.
	weightsMemory = 256 << 20
)

// LimitMemory sizes the garbage collector for the service. It seldom runs while the heap is small, and works harder
// near the service's stated size. GOGC and GOMEMLIMIT override it.
func LimitMemory(ctx context.Context, folder models.Folder) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(serviceMemory)
		go func() {
			if folder.Await(ctx, models.Entailment) {
				debug.SetMemoryLimit(serviceMemory + weightsMemory)
			}
		}()
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200)
	}
}
