package bundle_test

import (
	"testing"

	"countersign/evidence"
	"countersign/evidence/bundle"
)

func TestContentIsAcceptedOnlyIfItCanBeReadBack(t *testing.T) {
	for name, content := range map[string]*evidence.Version{
		"plain":            {Title: "語", Pages: []int{-1, 300}, ByAgent: true},
		"a cut character":  {Title: "語"[:2]},
		"the longest list": {Pages: make([]int, evidence.MaxList)},
		"a longer list":    {Pages: make([]int, evidence.MaxList+1)},
	} {
		encoded := evidence.Encode(content)
		if check, read := bundle.CheckContent(encoded), evidence.Decode(encoded, new(evidence.Version)); (check == nil) != (read == nil) {
			t.Errorf("%s: the check gives %v, and reading gives %v", name, check, read)
		}
	}
}
