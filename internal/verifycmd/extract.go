package verifycmd

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"countersign/evidence"
	"countersign/verify"
	"countersign/verify/report"
)

// extensions come from this list alone, so that no bundle can write a file that
// runs when it is opened.
var extensions = map[string]string{
	"text/plain": ".txt", "text/markdown": ".md", "text/csv": ".csv", "text/tab-separated-values": ".tsv",
	"application/json": ".json", "application/pdf": ".pdf", "image/png": ".png", "image/jpeg": ".jpg", "image/tiff": ".tif",
}

// extract writes a verified bundle's documents into a folder of its own. Log
// indexes in the names keep them apart, whatever safeName made of the rest.
func extract(into string, r *verify.Report) error {
	folder := filepath.Join(into, fmt.Sprintf("%s_%d", safeName(r.Case), r.Export.Index))
	for _, d := range report.Documents(r) {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return err
		}
		name := filepath.Join(folder, fmt.Sprintf("%s_v%d_%d", safeName(d.Name), d.Number, d.Index))
		if err := writeDocument(name+cmp.Or(extensions[d.MediaType], ".bin"), r, d.Original); err != nil {
			return err
		}
		if d.Text != d.Original {
			if err := writeDocument(name+"_text.txt", r, d.Text); err != nil {
				return err
			}
		}
	}
	return nil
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

// writeDocument leaves no file behind whose content did not match its digest.
func writeDocument(path string, r *verify.Report, digest evidence.Digest) error {
	file, err := os.CreateTemp(filepath.Dir(path), "partial-")
	if err != nil {
		return err
	}
	if err := errors.Join(r.CopyDocument(file, digest), file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return os.Rename(file.Name(), path)
}
