package verifycmd

import (
	"errors"
	"os"
	"path/filepath"

	"countersign/evidence"
	"countersign/verify"
	"countersign/verify/report"
)

// extract writes a verified bundle's documents under a folder.
func extract(into string, r *verify.Report) error {
	for _, file := range report.Files(r) {
		path := filepath.Join(into, filepath.FromSlash(file.Path))
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := writeDocument(path, r, file.Digest); err != nil {
			return err
		}
	}
	return nil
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
