package cases

import (
	"context"
	"strings"

	"countersign/documents"
	"countersign/documents/positioned"
	"countersign/engine/api"
	"countersign/engine/input"
	"countersign/evidence"
)

// read extracts an upload, with OCR if the model has been pulled. What derives from another source may be a lender's
// own OCR of it, which comes in files that are typed as any JSON or HTML.
func read(ctx context.Context, reader documents.Reader, r *api.SourceRequest) (documents.Document, error) {
	contentType := r.ContentType
	if r.DerivedFrom != "" {
		if format := positioned.Detect(r.Data); format != "" {
			contentType = format
		}
	}
	doc, err := reader.Read(ctx, contentType, r.Data)
	if positioned.Is(doc.MediaType) && r.DerivedFrom == "" {
		return doc, input.Invalid("derived_from", "is missing; upload the scan with scan=true, and give its id here")
	}
	return doc, err
}

// checkScan refuses positioned OCR of an original that has no pages to place it on, or has too few.
func checkScan(derived, original *evidence.Version) error {
	switch {
	case !positioned.Is(derived.MediaType):
		return nil
	case original.MediaType != documents.PDF && !strings.HasPrefix(original.MediaType, "image/"):
		return input.Invalid("derived_from", "names a source of type %s, which is no scan", original.MediaType)
	case len(original.Pages) > 0 && len(derived.Pages) > len(original.Pages):
		return input.Invalid("derived_from", "names a scan of %d pages, and this OCR has %d",
			len(original.Pages), len(derived.Pages))
	}
	return nil
}
