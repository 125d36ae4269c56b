package documents

import (
	"context"
	"errors"
	"image"
	"strings"

	"countersign/documents/build"
	"countersign/documents/layout"
	"countersign/documents/picture"
	"countersign/documents/positioned"
	"countersign/models/parallel"
)

// imageSignatures tell a damaged image, which can still be kept, from a body that is no image at all.
// The declared type is not asked, because a photo is often saved under the wrong extension.
var imageSignatures = []string{
	"\x89PNG", "\xff\xd8\xff", "II*\x00", "MM\x00*", "II+\x00", "MM\x00+", "GIF8", "BM", "RIFF",
}

func readImage(ctx context.Context, f File, b *build.Builder) error {
	if !isImage(f.Data) {
		return refuse(CodeInvalidImage,
			"The body is not %s. Check the Content-Type, and send the file unchanged: curl --data-binary @file", f.MediaType)
	}
	count, err := picture.Count(f.Data)
	if f.OCR == nil && (err == nil || errors.Is(err, picture.ErrUndecodable)) {
		return needsOCR(f, "An image has no text to cite.")
	}
	if err == nil {
		err = recognisePages(ctx, f, count, b)
	}
	switch {
	case errors.Is(err, picture.ErrUndecodable):
		return noText("Save the file again as PNG or JPEG: " + err.Error() + ".")
	case err == nil && strings.TrimSpace(b.Text()) == "":
		return needsOCR(f, "The image has no text to cite.")
	}
	return err
}

func recognisePages(ctx context.Context, f File, count int, b *build.Builder) error {
	pages := make([]layout.Page, count)
	if err := parallel.Each(ctx, count, layout.PagesAtOnce, func(ctx context.Context, i int) (err error) {
		pages[i], err = f.OCR(ctx, func() (image.Image, error) { return picture.Page(ctx, f.Data, i) })
		return err
	}); err != nil {
		return err
	}
	w := layout.NewWriter(b)
	for _, page := range pages {
		w.Page(page)
	}
	return nil
}

func isImage(data []byte) bool {
	for _, signature := range imageSignatures {
		if strings.HasPrefix(string(data[:min(len(data), 4)]), signature) {
			return true
		}
	}
	return false
}

// needsOCR refuses a picture or a PDF that gave no text, and says whether pulling the model would help.
func needsOCR(f File, why string) error {
	if f.OCR == nil {
		return noText(why + " OCR is not installed: run `countersign model pull` on the server, and upload the file again.")
	}
	return noText(why + " OCR found none in it.")
}

func noText(why string) error {
	return refuse(CodeNoText, "%s To keep it as it is, upload it with scan=true. Your own OCR of it can follow "+
		"as another source, with derived_from= set to this source's id.", why)
}

func readPositioned(_ context.Context, f File, b *build.Builder) error {
	return positioned.Read(f.MediaType, f.Data, b)
}
