package filetype

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"io"
	"path"
	"strconv"
	"strings"

	"countersign/documents/build"
)

// maxExpanded is the most that the parts of an Office file may take once they are unpacked.
const maxExpanded = 64 << 20

// An archive is the parts of an Office Open XML file, by their names in lower case.
type archive map[string]*part

type part struct {
	*zip.File
	reads int
}

// maxReads stops a file that refers to one large part over and over. An ordinary file needs each part once.
const maxReads = 4

// openArchive checks sizes before anything is unpacked. The zip package fails on a part that is larger than it says.
func openArchive(data []byte, kind string) (archive, error) {
	if bytes.HasPrefix(data, []byte("\xD0\xCF\x11\xE0")) {
		return nil, build.Refuse(CodeEncrypted,
			"The file has a password, or is in Office's old format. Save it as %s without a password.", kind)
	}
	reader, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, damaged(kind, err)
	}
	if unpackedSize(reader) > maxExpanded {
		return nil, build.Refuse(build.CodeTooLarge,
			"The file expands to more than %d MiB. Split it into smaller files.", maxExpanded>>20)
	}
	parts := archive{}
	for _, file := range reader.File {
		name := strings.ToLower(strings.ReplaceAll(file.Name, `\`, "/"))
		if parts[name] != nil && !strings.HasSuffix(name, "/") { // programs would disagree on which one counts
			return nil, build.Refuse(CodeDamaged,
				"The %s file has two parts named %.100q. Open it and save it again.", kind, name)
		}
		parts[name] = &part{File: file}
	}
	return parts, nil
}

// UnpackedSize returns how many bytes an Office file's parts say that they hold. It is 0 for what is no zip file.
func UnpackedSize(data []byte) uint64 {
	reader, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return 0
	}
	return unpackedSize(reader)
}

func unpackedSize(reader *zip.Reader) (size uint64) {
	for _, file := range reader.File {
		size += min(file.UncompressedSize64, maxExpanded+1) // so that the sum cannot overflow
	}
	return size
}

func damaged(kind string, err error) error {
	return build.Refuse(CodeDamaged, "The file cannot be read as %s: %s. Open it and save it again, and send it "+
		"unchanged: curl --data-binary @file", kind, strings.ToValidUTF8(err.Error()[:min(len(err.Error()), 200)], ""))
}

// read returns a part, which is empty if the file has none of that name.
func (a archive) read(name string) ([]byte, error) {
	file := a[strings.ToLower(name)]
	if file == nil {
		return nil, nil
	}
	if file.reads++; file.reads > maxReads {
		return nil, build.Refuse(build.CodeTooLarge,
			"The file uses its part %.100q more than %d times. Open it and save it again.", name, maxReads)
	}
	reader, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return io.ReadAll(reader)
}

// An element is a node of a part's XML, known by its local name. Its methods accept nil, for one that is missing.
type element struct {
	XMLName  xml.Name
	Attrs    []xml.Attr `xml:",any,attr"`
	Children []*element `xml:",any"`
	Text     string     `xml:",chardata"`
}

// tree returns a part's root, or nil if the file has no such part.
func (a archive) tree(name string) (*element, error) {
	data, err := a.read(name)
	if len(data) == 0 || err != nil {
		return nil, err
	}
	if bytes.Count(data, []byte("<"))-bytes.Count(data, []byte("</")) > maxTags {
		return nil, tooMany(maxTags, "elements")
	}
	root := new(element)
	return root, xml.Unmarshal(data, root)
}

// A relation is a part that another refers to.
type relation struct{ id, kind, target string }

func (a archive) relations(part string) (found []relation, err error) {
	folder, file := path.Split(part)
	root, err := a.tree(folder + "_rels/" + file + ".rels")
	for _, r := range root.all("Relationship") {
		target, absolute := strings.CutPrefix(r.attr("Target"), "/")
		if !absolute {
			target = path.Join(folder, target)
		}
		found = append(found, relation{r.attr("Id"), path.Base(r.attr("Type")), target})
	}
	return found, err
}

// mainPart returns the name of the document or workbook, and the parts that it refers to.
func (a archive) mainPart() (name string, related []relation, err error) {
	roots, err := a.relations("")
	if err != nil {
		return "", nil, err
	}
	name = targetOf(roots, "officeDocument")
	related, err = a.relations(name)
	return name, related, err
}

// targetOf returns the first part that has a kind or an id.
func targetOf(related []relation, kindOrID string) string {
	for _, r := range related {
		if r.kind == kindOrID || r.id == kindOrID {
			return r.target
		}
	}
	return ""
}

func (e *element) all(name string) (found []*element) {
	if e == nil {
		return nil
	}
	for _, child := range e.Children {
		if child.XMLName.Local == name {
			found = append(found, child)
		}
	}
	return found
}

// child follows a path of names.
func (e *element) child(names ...string) *element {
	if e == nil || len(names) == 0 {
		return e
	}
	for _, child := range e.Children {
		if child.XMLName.Local == names[0] {
			return child.child(names[1:]...)
		}
	}
	return nil
}

func (e *element) attr(name string) string {
	if e == nil {
		return ""
	}
	for _, a := range e.Attrs {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (e *element) number(name string) int {
	n, _ := strconv.Atoi(e.attr(name))
	return n
}

// on reports whether a switch such as <strike/> is there and not turned off.
func (e *element) on() bool { return e != nil && (e.attr("val") == "" || isTrue(e.attr("val"))) }

func isTrue(value string) bool { return value == "1" || value == "true" || value == "on" }

// hexColour reads RRGGBB, with or without an alpha before it.
func hexColour(hex string) (colour, bool) {
	n, err := strconv.ParseUint(strings.TrimPrefix(hex, "#"), 16, 32)
	return colour{float64(n >> 16 & 0xFF), float64(n >> 8 & 0xFF), float64(n & 0xFF)}, err == nil && len(hex) >= 6
}
