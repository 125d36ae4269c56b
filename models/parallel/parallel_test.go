package parallel

import (
	"context"
	"errors"
	"strings"
	"testing"
)

func TestAPanicIsAnErrorAndStopsTheRest(t *testing.T) {
	var calls int
	err := Each(t.Context(), 100, 1, func(context.Context, int) error { calls++; panic("bad pixel") })
	if err == nil || !strings.Contains(err.Error(), "bad pixel") || calls > 2 {
		t.Errorf("%d calls, and %v", calls, err)
	}
}

func TestWorkThatWasCutShortIsNoSuccess(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	if err := Each(ctx, 100, 1, func(context.Context, int) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
