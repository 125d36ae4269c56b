package verifycmd_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"countersign/evidence"
	"countersign/internal/testing/apptest"
	"countersign/internal/verifycmd"
	"countersign/verify/forge"
	"countersign/verify/vectors"
)

var small = vectors.Named("small.csb")

func run(t *testing.T, args ...string) (output string, code int) {
	t.Helper()
	var out bytes.Buffer
	code = -1
	cmd := verifycmd.New("verify", func(exit int) { code = exit })
	cmd.SetOut(&out)
	cmd.SetErr(&out)
	cmd.SetArgs(append([]string{}, args...))
	apptest.Check(t, cmd.Execute())
	return out.String(), code
}

// inFolder moves the test into a new folder that holds these files.
func inFolder(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		apptest.Check(t, os.MkdirAll(filepath.Dir(name), 0o700))
		apptest.Check(t, os.WriteFile(name, []byte(content), 0o600))
	}
}

func damaged() string {
	return strings.Replace(string(small.Bytes()), `"amount":12000`, `"amount":92000`, 1)
}

func TestExitCodesAndMessages(t *testing.T) {
	other := vectors.Named("forged-log.csb").LogKey
	inFolder(t, map[string]string{
		"good.csb": string(small.Bytes()), "bad.csb": damaged(), "empty.csb": "", "cut.zip": "PK\x03\x04", "none/notes.txt": "",
		"log.key": "\ufeff" + small.LogKey + "\r\n", "trust.json": fmt.Sprintf(`{"log_key": %q}`, small.LogKey),
		"pins.json": `{"first_admins": ["` + strings.Repeat("0", 64) + `"]}`, "typo.json": `{"logkey": ""}`,
	})
	for _, c := range []struct {
		args string
		code int
		says string
	}{
		{"good.csb --key " + small.LogKey, 0, `^good.csb: verified \(case loan-1041 of log.example, exported \S+\)\n$`},
		{"good.csb --key log.key", 0, "verified"},
		{"good.csb --trust trust.json --key log.key", 0, "verified"},
		{"good.csb", 3, "untrusted"},
		{"bad.csb --key log.key", 1, `FAILED: the proposal “.+” by “.+” \(record 26\): it was altered`},
		{"empty.csb --key log.key", 1, "not a Countersign bundle"},
		{"cut.zip --key log.key", 1, "the archive is damaged"},
		{"good.csb bad.csb", 1, "2 bundles: 1 failed, 1 untrusted"},
		{"good.csb --key " + other, 1, "not the trusted key"},
		{"good.csb --key log.key --trust pins.json", 1, "trusted first administrators"},
		{"good.csb --key pins.json --trust trust.json", 2, "both trust files"},
		{"good.csb --trust trust.json --key " + other, 2, "different log keys"},
		{"good.csb --trust typo.json", 2, "logkey"},
		{"good.csb --key=", 2, "--key is empty"},
		{"good.csb --key PRIVATE+KEY+secret", 2, `^[^+]*private key[^+]*$`},
		{"good.csb --key missing.key", 2, "no file of that name"},
		{"good.csb missing.csb --key log.key", 2, "^verify: .*missing.csb"},
		{"none --key log.key", 2, "holds no .csb"},
		{"--report bad.csb good.csb --key log.key", 2, "would overwrite"},
		{"good.csb --key log.key --extract log.key", 2, "extracting good.csb"},
		{"good.csb --kye x", 2, "unknown flag"},
		{"", 2, "name a bundle"},
	} {
		if output, code := run(t, strings.Fields(c.args)...); code != c.code || !regexp.MustCompile(c.says).MatchString(output) {
			t.Errorf("verify %s: exit %d, want %d and %q:\n%s", c.args, code, c.code, c.says, output)
		}
	}
}

func TestFoldersAndArchivesGiveALineOfJSONEachInOrder(t *testing.T) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	want := []string{"in/a.CSB verified"}
	for i := range 150 {
		content, verdict := string(small.Bytes()), "verified"
		if i%50 == 7 {
			content, verdict = damaged(), "failed"
		}
		member := apptest.Must(w.CreateHeader(&zip.FileHeader{Name: fmt.Sprint(i, ".csb"), Method: []uint16{zip.Store, zip.Deflate}[i%2]}))(t)
		apptest.Must(member.Write([]byte(content)))(t)
		want = append(want, fmt.Sprintf("in/sub/many.zip/%d.csb %s", i, verdict))
	}
	apptest.Must(w.Create("notes.txt"))(t)
	apptest.Check(t, w.Close())
	inFolder(t, map[string]string{"in/a.CSB": string(small.Bytes()), "in/._a.CSB": "x", "in/notes.txt": "x", "in/sub/many.zip": archive.String()})

	output, code := run(t, "in", "--key", small.LogKey, "--json")
	var got []string
	for line := range strings.Lines(output) {
		var result struct {
			File    string                    `json:"file"`
			Verdict string                    `json:"verdict"`
			Checks  map[string]map[string]any `json:"checks"`
		}
		apptest.Check(t, json.Unmarshal([]byte(line), &result))
		if len(result.Checks) != 10 || result.Checks["claim"]["status"] != "pass" || result.Checks["rerun"]["status"] != "not_applicable" {
			t.Errorf("checks: %s", line)
		}
		got = append(got, filepath.ToSlash(result.File)+" "+result.Verdict)
	}
	if code != 1 || !slices.Equal(got, want) {
		t.Errorf("exit %d with %q", code, got)
	}
}

func zipped(t *testing.T, files map[string]string) string {
	t.Helper()
	var archive strings.Builder
	w := zip.NewWriter(&archive)
	for name, content := range files {
		apptest.Must(apptest.Must(w.Create(name))(t).Write([]byte(content)))(t)
	}
	apptest.Check(t, w.Close())
	return archive.String()
}

func TestADamagedRegisterHidesNoMissingBundle(t *testing.T) {
	const whole = "\ufeffcase,stream,file,sha256\r\na,s,1-a.csb,00\r\nb,s,2-b.csb,00\r\n"
	registers := map[string]int{
		"\ufeffcase,stream\r\na,s\r\n":            0, // exported by itself, and so of no files
		strings.ReplaceAll(whole, ",", ";"):       1, // saved again by a spreadsheet
		strings.Replace(whole, "file", "fild", 1): 1,
		strings.Replace(whole, "b,s", `b",s`, 1):  1,
		strings.Repeat("\x00", len(whole)):        1,
	}
	for cut := range len(whole) {
		registers[whole[:cut]] = 1
	}
	for register, want := range registers {
		inFolder(t, map[string]string{
			"good.csb": string(small.Bytes()), "emptied/register.csv": register,
			"all.zip": zipped(t, map[string]string{"1-a.csb": string(small.Bytes()), "register.csv": register}),
		})
		for _, chosen := range [][]string{{"good.csb", "emptied"}, {"all.zip"}} {
			if output, code := run(t, append(chosen, "--key", small.LogKey)...); code != want {
				t.Errorf("%s with %q exits %d:\n%s", chosen, register, code, output)
			}
		}
	}
}

func TestAZipFileWithinAnotherIsNotPassedOver(t *testing.T) {
	inner := zipped(t, map[string]string{"bad.csb": damaged()})
	inFolder(t, map[string]string{"all.zip": zipped(t, map[string]string{"good.csb": string(small.Bytes()), "2026/q1.zip": inner})})
	if output, code := run(t, "all.zip", "--key", small.LogKey); code != 1 || !strings.Contains(output, "q1.zip: FAILED") {
		t.Errorf("exit %d:\n%s", code, output)
	}
}

func filesUnder(t *testing.T, folder string) (files []string) {
	t.Helper()
	apptest.Check(t, fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, path)
		}
		return err
	}))
	return files
}

func TestExtractWritesOnlyVerifiedDocuments(t *testing.T) {
	out := t.TempDir()
	pdf := apptest.Must(forge.Open(vectors.Named("loan.csb").Bytes()))(t)
	inFolder(t, map[string]string{"loan.csb": string(vectors.Named("loan.csb").Bytes()), "bad.csb": damaged()})
	if run(t, "loan.csb", "--extract", out); len(filesUnder(t, out)) > 0 {
		t.Error("documents came out of an untrusted bundle")
	}
	run(t, "loan.csb", "loan.csb", "bad.csb", "--key", small.LogKey, "--extract", out)
	want := []string{"credit-policy_v2_35.md", "loan-1042-payslip_v1_36.txt", "loan-1042-statement_v1_32.pdf", "loan-1042-statement_v1_32_text.txt"}
	got := filesUnder(t, out)
	for i, path := range got {
		if data := apptest.Must(os.ReadFile(filepath.Join(out, path)))(t); !bytes.Equal(data, pdf.Documents[evidence.OfDocument.Sum(data)]) {
			t.Errorf("%s is no document of the bundle", path)
		}
		got[i] = strings.TrimPrefix(path, "loan-1042_70/")
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNamesInABundleReachNeitherPathsNorTheTerminal(t *testing.T) {
	b := apptest.Must(forge.Open(small.Bytes()))(t)
	signer, key, err := b.ReplaceLogKey()
	apptest.Check(t, err)
	b.Impersonate()
	b.Receipts = forge.Everything
	const name = `..\..\CON.exe`
	forge.Last[*evidence.Case](b).Is.Name = "../../up\x1b[2K\nx.csb: verified"
	version := forge.Last[*evidence.Version](b).Is
	version.Name, version.MediaType = name, "text/html"
	forge.All[*evidence.Event](b)[0].Is.Source.Name, forge.Last[*evidence.Receipts](b).Is.Receipts[0].Citations[0].Source.Name = name, name
	inFolder(t, map[string]string{"a/b/x.csb": string(apptest.Must(b.Sign(signer))(t))})

	output, code := run(t, "a/b/x.csb", "--key", key, "--extract", "a/b/out")
	if code != 0 || !strings.Contains(output, "up<U+001B>[2K<U+000A>x.csb") {
		t.Errorf("exit %d: %q", code, output)
	}
	if got, want := filesUnder(t, "."), []string{"a/b/out/up--2K-x-csb--verified_30/CON-exe_v1_19.html.txt", "a/b/x.csb"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhatTheServiceExportsTodayVerifies(t *testing.T) {
	folder, key := story(t)
	report := filepath.Join(t.TempDir(), "report.html")
	if output, code := run(t, folder, "--key", key, "--report", report); code != 0 || !strings.HasSuffix(output, "5 bundles: 5 verified\n") {
		t.Errorf("exit %d:\n%s", code, output)
	}
	if n := bytes.Count(apptest.Must(os.ReadFile(report))(t), []byte("<b>Verified.</b>")); n != 5 {
		t.Errorf("the report has %d verified bundles", n)
	}
}

func TestCountersignVerifyIsTheSameCommand(t *testing.T) {
	program := apptest.Binary(t)
	inFolder(t, map[string]string{"good.csb": string(small.Bytes()), "bad.csb": damaged()})
	for _, args := range []string{"good.csb --json --key " + small.LogKey, "bad.csb", "good.csb --nonsense", "good.csb"} {
		cmd := exec.CommandContext(t.Context(), program, append([]string{"verify"}, strings.Fields(args)...)...)
		got, _ := cmd.CombinedOutput()
		want, code := run(t, strings.Fields(args)...)
		if cmd.ProcessState.ExitCode() != code || strings.TrimPrefix(string(got), "countersign ") != want {
			t.Errorf("%s: exit %d, want %d:\n%s", args, cmd.ProcessState.ExitCode(), code, got)
		}
	}
}

func TestTheStandAloneVerifierLinksNoDatabaseAndNoServer(t *testing.T) {
	list := apptest.Must(exec.CommandContext(t.Context(), "go", "list", "-deps", "countersign/cmd/countersign-verify").Output())(t)
	banned := regexp.MustCompile(`^(database/sql$|countersign/(engine|server|console|auth|migrations|internal/app|verify/forge))|sqlite|pgx|go-chi|softkey`)
	packages := strings.Fields(string(list))
	if !slices.Contains(packages, "countersign/verify") {
		t.Fatalf("the list lacks the verifier: %s", list)
	}
	for _, name := range packages {
		if banned.MatchString(name) {
			t.Errorf("it links %s", name)
		}
	}
}
