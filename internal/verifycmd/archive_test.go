package verifycmd_test

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	countersign "countersign/clients/go"
	"countersign/engine/api"
	"countersign/evidence"
	. "countersign/internal/testing/apptest"
	"countersign/internal/verifycmd"
)

func TestASampleIsHeldToItsDrawAndRegister(t *testing.T) {
	s, ctx := Start(t, Policy), t.Context()
	for _, name := range []string{"a", "b", "c"} {
		s.Upload(name, "payslip", Payslip)
	}
	download := func(file *api.File) []byte {
		var data bytes.Buffer
		Check(t, file.WriteTo(&data))
		return data.Bytes()
	}
	sample := func(seed string) fstest.MapFS {
		drawn := Must(countersign.Call(ctx, s.Auditor, api.DrawSample, api.SampleRequest{Seed: seed, Size: 2}))(t)
		request := api.ArchiveRequest{Selection: api.Selection{Sample: drawn.ID}}
		data := download(Must(countersign.Call(ctx, s.Auditor, api.ExportArchive, request))(t))
		archive, files := Must(zip.NewReader(bytes.NewReader(data), int64(len(data))))(t), fstest.MapFS{}
		for _, f := range archive.File {
			files[f.Name] = &fstest.MapFile{Data: Must(fs.ReadFile(archive, f.Name))(t)}
		}
		return files
	}
	save := func(files fstest.MapFS) (packed, folder string) {
		var data bytes.Buffer
		archive := zip.NewWriter(&data)
		Check(t, archive.AddFS(files))
		Check(t, archive.Close())
		packed, folder = filepath.Join(t.TempDir(), "sample.zip"), t.TempDir()
		Check(t, os.WriteFile(packed, data.Bytes(), 0o600))
		Check(t, os.CopyFS(folder, files))
		return packed, folder
	}
	expect := func(want string, chosen ...string) {
		var out bytes.Buffer
		code, page := -1, filepath.Join(t.TempDir(), "report.html")
		cmd := verifycmd.New("verify", func(exit int) { code = exit })
		cmd.SetOut(&out)
		cmd.SetArgs(append([]string{"--key", s.Setup.LogKey, "--report", page}, chosen...))
		Check(t, cmd.Execute())
		if (code == 0) != strings.HasPrefix(want, "exactly") || code > 1 ||
			!strings.Contains(out.String(), want) || !bytes.Contains(Must(os.ReadFile(page))(t), []byte(want)) {
			t.Errorf("%s exits %d with\n%s\nwant %q", chosen, code, &out, want)
		}
	}
	whole, other := sample("one"), sample("two")
	names := slices.Sorted(maps.Keys(whole)) // the two bundles come first
	unlist := func(files fstest.MapFS) {
		delete(files, names[1])
		lines := bytes.SplitAfter(files["register.csv"].Data, []byte("\n"))
		files["register.csv"] = &fstest.MapFile{Data: slices.Concat(lines[:2]...)}
	}
	for want, edit := range map[string]func(fstest.MapFS){
		"exactly the cases that the log has":      func(fstest.MapFS) {},
		"is in the register, and is missing":      func(files fstest.MapFS) { delete(files, names[1]) },
		names[0] + " is in the register":          func(files fstest.MapFS) { delete(files, names[0]); delete(files, "sample.json") },
		"is not the file that the register lists": func(files fstest.MapFS) { files[names[1]] = files[names[0]] },
		"is a second bundle of one":               func(files fstest.MapFS) { files["3-copy.csb"] = files[names[0]] },
		"was drawn, and has no intact bundle":     unlist,
		"was not exported for this sample":        func(files fstest.MapFS) { files["sample.json"] = other["sample.json"] },
		"sample.json: it is missing":              func(files fstest.MapFS) { unlist(files); delete(files, "sample.json") },
		"states another draw": func(files fstest.MapFS) {
			edited := bytes.Replace(files["sample.json"].Data, []byte(`"drawn": [`), []byte(`"drawn": ["`+evidence.NewStreamID().String()+`",`), 1)
			files["sample.json"] = &fstest.MapFile{Data: edited}
		},
	} {
		files := maps.Clone(whole)
		edit(files)
		packed, folder := save(files)
		expect(want, packed)
		if !strings.HasPrefix(want, "sample.json") { // any folder may hold some of a sample's bundles
			expect(want, folder)
			expect(want, Must(filepath.Glob(filepath.Join(folder, "*")))(t)...)
		}
	}

	// The bundles of one folder are all gone, and those of another are sound.
	for _, left := range [][]string{{"register.csv"}, {"sample.json"}, {"register.csv", "sample.json"}} {
		files := fstest.MapFS{}
		for _, name := range left {
			files["emptied/"+name] = other[name]
		}
		for name, file := range whole {
			files["whole/"+name] = file
		}
		packed, folder := save(files)
		for _, pattern := range []string{"", "*", "*/*"} {
			expect("is missing", Must(filepath.Glob(filepath.Join(folder, pattern)))(t)...)
		}
		expect("more than one "+left[0], packed)
	}
}
