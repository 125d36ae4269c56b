package bundle

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strings"
)

// Extension ends the name of a bundle's file.
const Extension = ".csb"

// maxInflated bounds a compressed member of an archive, which has to be read
// into memory. The service's own archives are not compressed.
const maxInflated = 64 << 20

// A Member is a bundle in a file: the file itself, or one of an archive's.
type Member struct {
	Name string // the file's, and in an archive a slash and the member's
	Open func() (*io.SectionReader, error)
}

// Base is the member's name without any folder.
func (m Member) Base() string { return m.Name[strings.LastIndexAny(m.Name, `/\`)+1:] }

// IsBundleName reports whether a file in a folder or an archive is a bundle.
func IsBundleName(name string) bool { return isOfType(name, Extension) }

// IsZipName is IsBundleName for a zip file.
func IsZipName(name string) bool { return isOfType(name, ".zip") }

// isOfType leaves out the "._" file of attributes that macOS puts beside each file that it copies.
func isOfType(name, extension string) bool {
	return strings.EqualFold(path.Ext(name), extension) && !strings.HasPrefix(path.Base(name), "._")
}

// The files in which an archive says what it holds.
const (
	RegisterName = "register.csv"
	SampleName   = "sample.json"
)

// IsListName reports whether a file is one of those.
func IsListName(name string) bool {
	return filepath.Base(name) == RegisterName || filepath.Base(name) == SampleName
}

// An Archive is bundles that travel together: a zip file, a folder, or one alone.
type Archive struct {
	Name             string
	Packed           bool // it is a zip file
	Members          []Member
	Register, Sample *Member // nil if it has none
}

var errNested = errors.New("it is a zip file within another: unpack the outer one, and verify the folder")

// Add takes a file by its name, and ignores one that is no part of an archive.
func (a *Archive) Add(m Member) {
	switch name := m.Base(); {
	case IsBundleName(name):
		a.Members = append(a.Members, m)
	case IsZipName(name):
		a.Members = append(a.Members, unreadable(m.Name, errNested))
	case name == RegisterName:
		a.Register = alone(a.Register, m)
	case name == SampleName:
		a.Sample = alone(a.Sample, m)
	}
}

// alone keeps a second list from hiding the first, and so the loss of what that one lists.
func alone(earlier *Member, m Member) *Member {
	if earlier != nil {
		m = unreadable(m.Name, fmt.Errorf("there is more than one %s: give each archive a folder, and verify those", m.Base()))
	}
	return &m
}

// Unpack lists the bundles in a file, which is a bundle or a zip archive of them.
// There is at least one: a damaged archive has a member that fails to open.
func Unpack(name string, file *io.SectionReader) *Archive {
	a := &Archive{Name: name}
	var magic [2]byte
	if _, err := file.ReadAt(magic[:], 0); err != nil || string(magic[:]) != "PK" {
		a.Members = []Member{{Name: name, Open: func() (*io.SectionReader, error) { return file, nil }}}
		return a
	}
	archive, err := zip.NewReader(file, file.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // no name is used as a path
		a.Members = []Member{unreadable(name, fmt.Errorf("the archive is damaged or cut short: %w", err))}
		return a
	}
	a.Packed = true
	for _, f := range archive.File {
		a.Add(Member{name + "/" + f.Name, func() (*io.SectionReader, error) { return openMember(file, f) }})
	}
	if len(a.Members) == 0 {
		a.Members = []Member{unreadable(name, errors.New("the archive holds no "+Extension+" file"))}
	}
	return a
}

func unreadable(name string, err error) Member {
	return Member{Name: name, Open: func() (*io.SectionReader, error) { return nil, err }}
}

func openMember(archive *io.SectionReader, f *zip.File) (*io.SectionReader, error) {
	if f.Method == zip.Store && f.CompressedSize64 <= uint64(archive.Size()) {
		offset, err := f.DataOffset()
		return io.NewSectionReader(archive, offset, int64(f.CompressedSize64)), err
	}
	if f.UncompressedSize64 > maxInflated {
		return nil, fmt.Errorf("it is compressed and over %d MiB: unpack the archive, and verify the folder", maxInflated>>20)
	}
	data := make([]byte, f.UncompressedSize64)
	packed, err := f.Open()
	if err == nil {
		defer packed.Close()
		_, err = io.ReadFull(packed, data)
	}
	if err != nil {
		return nil, fmt.Errorf("it cannot be unpacked: %w", err)
	}
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), nil
}
