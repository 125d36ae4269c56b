package pdf

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/klippa-app/go-pdfium"
	webassembly "github.com/klippa-app/go-pdfium/experimental/wazy"
	"github.com/samyfodil/wazy"
	"github.com/samyfodil/wazy/api"

	"countersign/documents/build"
	"countersign/documents/layout"
)

const (
	timeLimit    = 60 * time.Second
	wasmPageSize = 64 << 10
)

// wazyVersion keeps apart the machine code of each release. In a test's program
// wazy cannot tell its own, and would crash on the code that another had cached.
const wazyVersion = "v0.8.0"

// pool compiles PDFium. That takes seconds, so the machine code is kept in the
// user's cache folder if there is one. The runtime is wazy because it can stop
// an endless file at almost no cost, where wazero runs four times slower.
var pool = sync.OnceValues(func() (pdfium.Pool, error) {
	config := wazy.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV2 | api.CoreFeatureExceptionHandling).
		WithMemoryLimitPages(memoryLimit / wasmPageSize)
	if dir, err := os.UserCacheDir(); err == nil {
		dir = filepath.Join(dir, "countersign", "pdfium", wazyVersion)
		if cache, err := wazy.NewCompilationCacheWithDir(dir); err == nil {
			if cached, err := start(config.WithCompilationCache(cache)); err == nil {
				return cached, nil
			}
		}
	}
	return start(config)
})

func start(config wazy.RuntimeConfig) (pdfium.Pool, error) {
	ctx := api.WithMemoryAllocator(context.Background(), api.MemoryAllocatorFunc(newHeap))
	return webassembly.Init(webassembly.Config{
		Context:       api.WithCompilationWorkers(ctx, AtOnce),
		MaxTotal:      -1, // slots is the bound
		FSConfig:      wazy.NewFSConfig(),
		Stdout:        io.Discard,
		Stderr:        io.Discard,
		RuntimeConfig: config,
	})
}

// Warm gets the reader ready, so that the first file does not wait for it.
func Warm() error {
	_, err := pool()
	return err
}

// A file is a PDF, and the time that may still be spent on it.
type file struct {
	data  []byte
	ocr   layout.Recognizer // nil if there is none
	limit time.Duration
	spent atomic.Int64
	words atomic.Int64 // read so far
}

func (f *file) tooSlow() error {
	return build.Refuse(build.CodeTooLarge, "Reading the PDF took more than %v. %s", f.limit, split)
}

// run opens the file in a fresh WebAssembly instance, which has no files or
// network, and calls job. It interrupts job when ctx ends or the time is spent.
func (f *file) run(ctx context.Context, job func(*reader) error) error {
	release, err := takeSlot(ctx)
	if err != nil {
		return err
	}
	defer release()
	instances, err := pool()
	if err != nil {
		return fmt.Errorf("start the PDF reader: %w", err)
	}
	instance, err := instances.GetInstanceWithContext(ctx)
	if err != nil {
		return fmt.Errorf("start the PDF reader: %w", err)
	}
	defer func() { _ = instance.Kill() }() // frees it, whatever its state
	began := time.Now()
	defer func() { f.spent.Add(int64(time.Since(began)) / int64(AtOnce)) }() // batches run side by side
	limited, cancel := context.WithTimeout(ctx, f.limit-time.Duration(max(f.spent.Load(), 0)))
	defer cancel()

	err = untilTrap(func() error {
		r, err := open(bind(limited, instance), f.data)
		if err != nil {
			return err
		}
		return job(r)
	})
	_, trapped := errors.AsType[trap](err)
	switch {
	case !trapped:
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil:
		return f.tooSlow()
	}
	return build.Refuse(build.CodeDamaged,
		"The PDF cannot be read: it is damaged, or needs more than %d MiB of memory. %s", memoryLimit>>20, resend)
}
