// Package vectors holds the test vectors of format 1: bundles that the service
// made from invented cases, and forgeries of them. No file here ever changes.
package vectors

import (
	"embed"

	"github.com/go-json-experiment/json"
)

//go:embed vectors.json *.csb
var files embed.FS

// A Vector is a bundle, the key to check it with, and the checks that then fail.
type Vector struct {
	File   string   `json:"file"`
	About  string   `json:"about"`
	LogKey string   `json:"log_key"`
	Fails  []string `json:"fails"`
}

// All lists the vectors.
func All() (all []Vector) {
	if err := json.Unmarshal(Vector{File: "vectors.json"}.Bytes(), &all); err != nil {
		panic(err)
	}
	return all
}

// Named returns the vector in a file, and panics if there is none.
func Named(file string) Vector {
	for _, v := range All() {
		if v.File == file {
			return v
		}
	}
	panic("no vector is in " + file)
}

// Bytes returns a copy of the vector's file.
func (v Vector) Bytes() []byte {
	data, err := files.ReadFile(v.File)
	if err != nil {
		panic(err)
	}
	return data
}
