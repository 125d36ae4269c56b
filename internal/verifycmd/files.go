package verifycmd

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"countersign/evidence/bundle"
)

// findFiles replaces each folder with the bundles, archives, registers and draws under it.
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
			if err == nil && !entry.IsDir() && (holdsBundles(entry.Name()) || bundle.IsListName(entry.Name())) {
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

// holdsBundles reports whether a file's name is that of a bundle or a zip archive.
func holdsBundles(name string) bool { return bundle.IsBundleName(name) || bundle.IsZipName(name) }

// openArchive returns the bundles in a group of paths, and a file to close after them.
func openArchive(paths []string, group bundle.Group) (*bundle.Archive, io.Closer, error) {
	path := paths[group.Files[0]]
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	if group.Unpacked {
		a := &bundle.Archive{Name: filepath.Dir(path)}
		for _, i := range group.Files {
			a.Add(onDisk(paths[i]))
		}
		return a, file, nil
	}
	info, err := file.Stat()
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return bundle.Unpack(path, io.NewSectionReader(file, 0, info.Size())), file, nil
}

func onDisk(path string) bundle.Member {
	return bundle.Member{Name: path, Open: func() (*io.SectionReader, error) {
		data, err := os.ReadFile(path)
		return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), err
	}}
}
