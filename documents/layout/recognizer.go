package layout

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"runtime"
	"runtime/debug"

	"golang.org/x/sync/errgroup"
)

// A Recognizer reads a picture of a page. The Place of its result maps to that picture.
type Recognizer func(ctx context.Context, draw Drawing) (Page, error)

// A Drawing makes a picture of a page. It is called when that page's turn has come, so that those which wait
// take no memory.
type Drawing func() (image.Image, error)

// PagesAtOnce is how many pages are worth recognising at the same time. Each takes a core, and about 200 MB.
var PagesAtOnce = min(runtime.GOMAXPROCS(0), 2)

// RecogniseEach calls recognise for each of count pages, PagesAtOnce at a time, until one fails.
func RecogniseEach(ctx context.Context, count int, recognise func(ctx context.Context, index int) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(PagesAtOnce)
	for index := 0; index < count && running.Err() == nil; index++ {
		group.Go(func() (err error) {
			defer func() {
				if failure := recover(); failure != nil { // on this goroutine, it would end the service
					err = fmt.Errorf("reading a picture panicked: %v\n%s", failure, debug.Stack())
				}
			}()
			return recognise(running, index)
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}
