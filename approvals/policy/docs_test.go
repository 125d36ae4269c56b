package policy_test

import (
	"os"
	"regexp"
	"testing"
)

func TestTheManualsExamplesParse(t *testing.T) {
	page, err := os.ReadFile("../../docs/policy.md")
	examples := regexp.MustCompile("(?s)```yaml(.*?)```").FindAllStringSubmatch(string(page), -1)
	if err != nil || len(examples) == 0 {
		t.Fatal("no examples:", err)
	}
	for _, example := range examples {
		mustParse(t, example[1])
	}
}
