package verifycmd

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"countersign/evidence/bundle"
)

// findFiles replaces each folder with the bundles and archives under it.
func findFiles(paths []string) (files []string, err error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return nil, err
		case info.Mode().IsRegular():
			files = append(files, path)
			continue
		case !info.IsDir():
			return nil, fmt.Errorf("%s is a pipe or a device: save the bundle as a file first", path)
		}
		before := len(files)
		// The separator makes the walk follow a folder that is a symbolic link.
		err = filepath.WalkDir(path+string(filepath.Separator), func(found string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && (bundle.IsBundleName(entry.Name()) || isArchiveName(entry.Name())) {
				files = append(files, found)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		if len(files) == before {
			return nil, fmt.Errorf("%s holds no %s or .zip file", path, bundle.Extension)
		}
	}
	return files, nil
}

func isArchiveName(name string) bool {
	return strings.EqualFold(filepath.Ext(name), ".zip") && !strings.HasPrefix(name, "._")
}

// openMembers returns the bundles in a file, which the caller closes after them.
func openMembers(path string) ([]bundle.Member, io.Closer, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil {
		_ = file.Close()
		return nil, nil, err
	}
	return bundle.Members(path, io.NewSectionReader(file, 0, info.Size())), file, nil
}
