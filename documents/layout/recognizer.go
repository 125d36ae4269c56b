package layout

import (
	"context"
	"image"
)

// A Recognizer reads a picture of a page. The Place of its result maps to that picture.
type Recognizer func(ctx context.Context, draw Drawing) (Page, error)

// A Drawing makes a picture of a page. It is called when that page's turn has come, so that those which wait
// take no memory.
type Drawing func() (image.Image, error)

// PagesAtOnce is how many pages are worth recognising at the same time. A page's lines are spread over the cores,
// and a second page keeps them busy while the first is drawn or straightened.
const PagesAtOnce = 2
