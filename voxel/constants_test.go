package voxel

import (
	"testing"

	"github.com/voxcast/voxcast/internal/occupancy"
	"github.com/voxcast/voxcast/internal/sparse"
)

func TestConstantsAreThoseOfTheKernels(t *testing.T) {
	for mode, want := range map[ColorMode]sparse.ColorMode{ColorMean: sparse.Mean, ColorMin: sparse.Min, ColorMax: sparse.Max, ColorSum: sparse.Sum} {
		if sparse.ColorMode(mode) != want {
			t.Errorf("colour mode %d is %d inside", mode, want)
		}
	}
	for state, want := range map[uint8]uint8{Unknown: occupancy.Unknown, Free: occupancy.Free, Occupied: occupancy.Occupied} {
		if state != want {
			t.Errorf("state %d is %d inside", state, want)
		}
	}
}
