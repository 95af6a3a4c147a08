package web

import (
	"errors"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
)

func TestAHandlerRefusesWhatCannotWork(t *testing.T) {
	device, err := engine.Open(t.Context(), engine.Options{Device: "cpu"})
	if err != nil {
		t.Fatal(err)
	}
	for words, options := range map[string]Options{"its own": {Token: "a", GuestToken: "a"}, "letters": {Token: "a/b"}, "digits": {GuestToken: "a b"}} {
		if _, err := NewHandler(device, options); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%+v gave %v", options, err)
		}
	}
	if none, err := NewHandler(nil, Options{}); err == nil || none.Close() != nil {
		t.Errorf("no device gave %v", err)
	}
	viewer, err := NewHandler(device, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if err := viewer.AddCloud(t.Context(), "none", nil); err == nil || !strings.Contains(err.Error(), "nil") {
		t.Errorf("no source gave %v", err)
	}
	if err := viewer.Close(); err != nil {
		t.Fatal(err)
	}
	if err := viewer.AddCloud(t.Context(), "late", geom.NewCloud([]float32{0, 0, 0})); !errors.Is(err, engine.ErrClosed) {
		t.Errorf("a closed viewer gave %v", err)
	}
}
