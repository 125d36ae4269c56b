// Package verifier holds the offline verifier's page: its sources, and the one
// HTML file that `make verifier` builds from them, which is never committed.
package verifier

import (
	"embed"
	"io/fs"
)

// FileName is the built page's name, also as a download.
const FileName = "countersign-verifier.html"

// HowToAdd is what to tell someone whose binary lacks the page.
const HowToAdd = "This binary was built without the browser verifier. To add it, run `make verifier` and build again."

// Source holds what the page is built from, under source/.
//
//go:embed source
var Source embed.FS

//go:embed all:built
var built embed.FS

// Page opens the built page, which has about 10 MB. It reports false if the
// binary was built without it.
func Page() (page fs.File, embedded bool) {
	page, err := built.Open("built/" + FileName)
	return page, err == nil
}
