package picture_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"image/draw"
	"image/jpeg"
	"image/png"
	"slices"
	"testing"

	"github.com/hhrutter/tiff"

	"countersign/documents/build"
	"countersign/documents/picture"
)

// cornered is white, 64 by 32, with a black square at its top left.
func cornered() image.Image {
	m := image.NewGray(image.Rect(0, 0, 64, 32))
	draw.Draw(m, m.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(m, image.Rect(0, 0, 16, 16), image.Black, image.Point{}, draw.Src)
	return m
}

func encode(t testing.TB, write func(*bytes.Buffer) error) []byte {
	var file bytes.Buffer
	if err := write(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func photo(t testing.TB, orientation byte) []byte {
	plain := encode(t, func(b *bytes.Buffer) error { return jpeg.Encode(b, cornered(), nil) })
	exif := "\xff\xe1\x00\x22Exif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01" +
		"\x01\x12\x00\x03\x00\x00\x00\x01\x00" + string(orientation) + "\x00\x00\x00\x00\x00\x00"
	return slices.Concat(plain[:2], []byte(exif), plain[2:])
}

func fax(t testing.TB, pages int) []byte {
	return encode(t, func(b *bytes.Buffer) error {
		return tiff.EncodeAll(b, slices.Repeat([]image.Image{cornered()}, pages), nil)
	})
}

func wantCode(t *testing.T, err error, code string) {
	t.Helper()
	if fault, ok := errors.AsType[*build.Error](err); !ok || fault.Code != code {
		t.Errorf("got %v, want %s", err, code)
	}
}

func TestExifOrientationIsApplied(t *testing.T) {
	black := []image.Point{1: {4, 4}, {60, 4}, {60, 28}, {4, 28}, {4, 4}, {28, 4}, {28, 60}, {4, 60}}
	for orientation := byte(1); orientation <= 8; orientation++ {
		shown, err := picture.Page(t.Context(), photo(t, orientation), 0)
		if err != nil {
			t.Fatal(err)
		}
		red, _, _, alpha := shown.At(black[orientation].X, black[orientation].Y).RGBA()
		if tall := shown.Bounds().Dy() == 64; red > 0x2000 || alpha == 0 || tall != (orientation > 4) {
			t.Errorf("orientation %d: %v, with the corner at %#x", orientation, shown.Bounds(), red)
		}
	}
}

func TestEveryPageOfAFaxIsReadAndItsPixelsMadeSquare(t *testing.T) {
	file := fax(t, 3)
	square, standardMode := "H\x00\x00\x00\x01\x00\x00\x00H\x00", "H\x00\x00\x00\x01\x00\x00\x00$\x00" // 72 by 36 dpi
	file = bytes.Replace(file, []byte(square), []byte(standardMode), 1)
	if count, err := picture.Count(file); err != nil || count != 3 {
		t.Fatalf("%d pages, %v", count, err)
	}
	for i, height := range []int{64, 32, 32} {
		if page, err := picture.Page(t.Context(), file, i); err != nil || page.Bounds().Dy() != height {
			t.Errorf("page %d is not %d high: %v", i, height, err)
		}
	}
	_, err := picture.Page(t.Context(), file, 3)
	wantCode(t, err, build.CodeNoSuchPage)
}

func TestWhatExpandsTooFarIsRefusedUnread(t *testing.T) {
	huge := encode(t, func(b *bytes.Buffer) error { return png.Encode(b, cornered()) })
	binary.BigEndian.PutUint32(huge[16:], 30000)
	binary.BigEndian.PutUint32(huge[20:], 30000)
	binary.BigEndian.PutUint32(huge[29:], crc32.ChecksumIEEE(huge[12:29]))
	progressive := photo(t, 1)
	frame := bytes.Index(progressive, []byte{0xff, 0xc0})
	copy(progressive[frame:], "\xff\xc2\x00\x0b\x08\x1f\x40\x1f\x40") // 8000 by 8000
	for _, file := range [][]byte{huge, progressive, fax(t, 101)} {
		_, err := picture.Count(file)
		wantCode(t, err, build.CodeTooLarge)
	}
}

func TestAFileThatIsCutShortIsUndecodable(t *testing.T) {
	for _, file := range [][]byte{photo(t, 1), fax(t, 2)} {
		_, err := picture.Page(t.Context(), file[:len(file)*3/4], 0)
		if !errors.Is(err, picture.ErrUndecodable) {
			t.Errorf("got %v", err)
		}
	}
}

func FuzzPage(f *testing.F) {
	f.Add(photo(f, 6))
	f.Add(fax(f, 2))
	f.Fuzz(func(t *testing.T, file []byte) {
		if shown, err := picture.Page(t.Context(), file, 0); err == nil && shown.Bounds().Empty() {
			t.Error("an empty picture")
		}
	})
}
