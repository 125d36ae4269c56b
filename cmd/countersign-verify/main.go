// Command countersign-verify checks bundles offline. It is `countersign verify`
// without the service: it links no database and no server.
package main

import (
	"os"

	"countersign/internal/verifycmd"
	"countersign/internal/version"
)

func main() {
	cmd := verifycmd.New("countersign-verify", os.Exit)
	cmd.Version = version.Line()
	if cmd.Execute() != nil {
		os.Exit(2)
	}
}
