package apptest

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"

	"countersign/internal/prereq"
)

// Path returns where a file of the repository is.
func Path(name string) string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(here), "../..", name)
}

// Snippet returns the block of code in a page of docs/ whose fence has a name,
// as in ```yaml policy.yaml.
func Snippet(t testing.TB, page, name string) string {
	t.Helper()
	text := Must(os.ReadFile(Path("docs/" + page)))(t)
	block := regexp.MustCompile("(?ms)^```\\w+ " + regexp.QuoteMeta(name) + "\n(.*?)^```").FindSubmatch(text)
	if block == nil {
		t.Fatalf("docs/%s has no block named %s", page, name)
	}
	return string(block[1])
}

// SaveSnippet saves a Snippet under its name, and returns the path.
func SaveSnippet(t testing.TB, page, name string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	Check(t, os.WriteFile(path, []byte(Snippet(t, page, name)), 0o600))
	return path
}

// FromVenv returns a program of the repository's virtualenv, which a requirements file installs.
func FromVenv(t testing.TB, program, requirements string) string {
	t.Helper()
	path, err := exec.LookPath(Path(".venv/bin/" + program))
	prereq.Need(t, err == nil, "python3 -m venv .venv && .venv/bin/pip install -r "+requirements)
	return path
}
