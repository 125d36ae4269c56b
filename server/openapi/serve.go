package openapi

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"sync"

	"github.com/go-chi/chi/v5"
)

var (
	described    = sync.OnceValue(newDocument)
	documentJSON = sync.OnceValue(func() []byte { return must(json.MarshalIndent(described(), "", "  ")) })
	pageHTML     = sync.OnceValue(func() []byte { return must(described().page()) })
)

// Mount serves the document at /openapi.json and its page at /docs.
func Mount(router chi.Router) {
	digest := sha256.Sum256([]byte(style))
	policy := "default-src 'none'; frame-ancestors 'none'; img-src data:; style-src 'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) + "'"
	serve := func(contentType string, content func() []byte) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", contentType)
			w.Header().Set("Content-Security-Policy", policy)
			w.Header().Set("X-Content-Type-Options", "nosniff")
			_, _ = w.Write(content()) // the client has gone
		}
	}
	router.Get("/openapi.json", serve(jsonType, documentJSON))
	router.Get("/docs", serve("text/html; charset=utf-8", pageHTML))
}

// must is for what is made only from the program's own types and files.
func must(content []byte, err error) []byte {
	if err != nil {
		panic(err)
	}
	return content
}
