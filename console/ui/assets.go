// Package ui holds what every page of the console is made of: the layout, the
// components, and the rules for showing other people's text and numbers.
package ui

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"net/http"
	"strings"
	"sync"
	"time"

	"countersign/web"
)

const stylesheet = "console.css"

type assetSet struct {
	version string // changes with any file, so browsers may keep each for good
	files   map[string][]byte
}

var assets = sync.OnceValue(func() assetSet {
	files, hash := map[string][]byte{}, sha256.New()
	_ = fs.WalkDir(web.Files, ".", func(name string, _ fs.DirEntry, _ error) error {
		if content, err := web.Files.ReadFile(name); err == nil { // only a directory cannot be read
			hash.Write(content)
			if strings.HasPrefix(name, "css/") {
				name = stylesheet
			}
			files[name] = append(files[name], content...)
		}
		return nil
	})
	return assetSet{hex.EncodeToString(hash.Sum(nil)[:6]), files}
})

// Asset returns the address of a file of package web, such as js/console.js.
func Asset(name string) string { return "/assets/" + assets().version + "/" + name }

// ServeAsset answers the addresses that Asset returns.
func ServeAsset(w http.ResponseWriter, r *http.Request) {
	version, name, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/assets/"), "/")
	content, found := assets().files[name]
	if !found {
		http.NotFound(w, r)
		return
	}
	// During an upgrade, a page from one replica may ask another for its files.
	if version == assets().version {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}
