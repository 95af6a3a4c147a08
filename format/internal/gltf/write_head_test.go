package gltf

import (
	"strings"
	"testing"
)

func TestAFilePastFourGiBIsRefused(t *testing.T) {
	const fits = (1<<32 - 4096) / (2 * tripleBytes)
	if _, err := (&model{vertices: fits, hasColor: true}).head(); err != nil {
		t.Error(err)
	}
	if _, err := (&model{vertices: fits + 170, hasColor: true}).head(); err == nil || !strings.Contains(err.Error(), "4 GiB") {
		t.Errorf("got %v", err)
	}
}
