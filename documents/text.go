package documents

import (
	"bytes"
	"context"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"countersign/documents/build"
	"countersign/documents/filetype"
)

const declareCharset = "Save the file as UTF-8, or declare the charset that it has, " +
	"as in Content-Type: text/csv; charset=windows-1252."

// fromText makes a reader of a function that takes the file as UTF-8.
func fromText(read func(string, *build.Builder) error) func(context.Context, File, *build.Builder) error {
	return func(_ context.Context, f File, b *build.Builder) error {
		// A file with any UTF-8 beyond ASCII is UTF-8, perhaps damaged, and not in an older charset.
		if f.Charset == "" && !utf8.Valid(f.Data) && isASCII(bytes.ToValidUTF8(f.Data, nil)) {
			_, f.Charset, _ = charset.DetermineEncoding(f.Data, "")
		}
		text, err := decode(f.Charset, f.Data)
		if err != nil {
			return err
		}
		if strings.TrimSpace(text) == "" {
			return refuse(CodeEmpty, "The document holds only white space. Check that you sent the right file.")
		}
		return read(text, b)
	}
}

// fromArchive makes a reader of a function that unpacks the file.
func fromArchive(read func([]byte, *build.Builder) error) func(context.Context, File, *build.Builder) error {
	return func(_ context.Context, f File, b *build.Builder) error {
		if err := read(f.Data, b); err != nil {
			return err
		}
		return b.Full()
	}
}

// decode reads data by its byte-order mark, else by the named charset, else as UTF-8.
func decode(name string, data []byte) (string, error) {
	declared := encoding.Nop
	if name != "" {
		named, err := htmlindex.Get(name)
		if err != nil || named == encoding.Replacement {
			return "", refuse(CodeInvalidEncoding, "The charset %.40q is not known. %s", name, declareCharset)
		}
		if named != unicode.UTF8 {
			declared = named
		}
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(declared.NewDecoder()), data)
	if err != nil {
		return "", refuse(CodeInvalidEncoding, "The document cannot be decoded: %v. %s", err, declareCharset)
	}
	text := string(decoded)
	if bytes.HasSuffix(data, decoded) { // UTF-8, passed through unchecked
		if at := firstInvalidByte(text); at >= 0 {
			return "", refuse(CodeInvalidEncoding, "Byte 0x%02X at offset %d (line %d) is not UTF-8. %s",
				text[at], at+len(data)-len(text), filetype.LineAt(text, at), declareCharset)
		}
	} else if at := strings.IndexRune(text, utf8.RuneError); at >= 0 { // a decoder's mark for what it lost
		return "", refuse(CodeInvalidEncoding,
			"Line %d has bytes that are not valid in the declared charset. %s", filetype.LineAt(text, at), declareCharset)
	}
	if at := strings.IndexByte(text, 0); at >= 0 {
		return "", refuse(CodeInvalidEncoding,
			"Line %d has the byte 0x00, so the file is not text, or is UTF-16 and needs charset=utf-16le or utf-16be. %s",
			filetype.LineAt(text, at), declareCharset)
	}
	return text, nil
}

func firstInvalidByte(s string) int {
	if utf8.ValidString(s) {
		return -1
	}
	for at, r := range s {
		if r == utf8.RuneError && !strings.HasPrefix(s[at:], "\uFFFD") {
			return at
		}
	}
	return -1
}

func isASCII(text []byte) bool { return utf8.RuneCount(text) == len(text) }
