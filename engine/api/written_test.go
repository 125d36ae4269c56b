package api

import (
	"reflect"
	"testing"
)

// A member with the method's name would hide it, and replays would go unmarked.
func TestEveryWritesReplyGivesItsWritten(t *testing.T) {
	for _, spec := range Specs {
		if _, ok := reflect.New(spec.Reply).Interface().(interface{ AsWritten() *Written }); spec.Writes() && !ok {
			t.Errorf("the reply of %s has no method AsWritten", spec.Name)
		}
	}
}
