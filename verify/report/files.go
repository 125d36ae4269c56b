package report

import (
	"cmp"
	"fmt"
	"strings"

	"countersign/evidence"
	"countersign/verify"
)

// A File is where to write one of a bundle's documents.
type File struct {
	Path   string // a folder for the bundle, a slash, and a name
	Digest evidence.Digest
}

// extensions come from this list alone, so that no bundle can write a file that
// runs when it is opened.
var extensions = map[string]string{
	"text/plain": ".txt", "text/markdown": ".md", "text/csv": ".csv", "text/tab-separated-values": ".tsv",
	"application/json": ".json", "application/pdf": ".pdf", "image/png": ".png", "image/jpeg": ".jpg", "image/tiff": ".tif",
}

// Files names each document of a verified bundle, and its cited text where that
// differs. Log indexes keep the names apart, whatever safeName made of the rest.
func Files(r *verify.Report) (files []File) {
	for _, d := range documents(r) {
		name := fmt.Sprintf("%s_%d/%s_v%d_%d", safeName(r.Case), r.Export.Index, safeName(d.Name), d.Number, d.Index)
		files = append(files, File{name + cmp.Or(extensions[d.MediaType], ".bin"), d.Original})
		if d.Text != d.Original {
			files = append(files, File{name + "_text.txt", d.Text})
		}
	}
	return files
}

// safeName leaves no separator, dot, leading dash or name that Windows reserves
// once a suffix follows.
func safeName(name string) string {
	safe := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '-'
	}, name)
	safe = strings.Trim(safe, "-")
	return safe[:min(len(safe), 80)]
}
