package voxel

import (
	"testing"

	"github.com/voxcast/voxcast/internal/spatial/grid"
	"github.com/voxcast/voxcast/internal/spatial/occupancy"
)

func TestConstantsAreThoseOfTheKernels(t *testing.T) {
	for mode, want := range map[ColorMode]grid.ColorMode{ColorMean: grid.Mean, ColorMin: grid.Min, ColorMax: grid.Max, ColorSum: grid.Sum} {
		if grid.ColorMode(mode) != want {
			t.Errorf("colour mode %d is %d inside", mode, want)
		}
	}
	for state, want := range map[uint8]uint8{Unknown: occupancy.Unknown, Free: occupancy.Free, Occupied: occupancy.Occupied} {
		if state != want {
			t.Errorf("state %d is %d inside", state, want)
		}
	}
}
