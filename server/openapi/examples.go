package openapi

import (
	_ "embed"
	"encoding/json"
	"sync"
)

// examplesFile holds real exchanges. `go test ./server/openapi -update` records them again.
//
//go:embed examples.json
var examplesFile []byte

// An Example is one exchange of an operation.
type Example struct {
	Params  map[string]any  `json:"params,omitempty"`
	Request json.RawMessage `json:"request,omitempty"`
	Reply   json.RawMessage `json:"reply,omitempty"`
}

var examples = sync.OnceValue(func() (byOperation map[string]Example) {
	if err := json.Unmarshal(examplesFile, &byOperation); err != nil {
		panic(err)
	}
	return byOperation
})
