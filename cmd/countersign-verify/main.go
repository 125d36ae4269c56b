// Command countersign-verify checks bundles offline. It is `countersign verify`
// without the service: it links no database and no server.
package main

import (
	"os"

	"countersign/internal/verifycmd"
)

func main() {
	if verifycmd.New("countersign-verify", os.Exit).Execute() != nil {
		os.Exit(2)
	}
}
