package pdf

import (
	"os"
	"strings"
	"testing"
)

func TestCacheIsNamedForTheRuntimeInUse(t *testing.T) {
	required, err := os.ReadFile("../../go.mod")
	if err != nil || !strings.Contains(string(required), "/wazy "+wazyVersion+"\n") {
		t.Errorf("set wazyVersion to the version in go.mod (%v)", err)
	}
}
