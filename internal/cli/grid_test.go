package cli

import (
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

func TestGrid(t *testing.T) {
	inFolder(t)
	eachDevice(t, func(t *testing.T, device string) {
		voxcast(t, "grid scan.ply --size 1 --json -o grid.npz"+device).
			printed(t, map[string]any{"voxels": 2, "dropped_points": 1, "origin": []int{0, 0, 0}}).
			noted(t, "scan.ply", "dropped 1 point")
		requireArrays(t, "grid.npz",
			named("grid_index", []int32{0, 0, 0, 2, 0, 0}, 2, 3),
			named("counts", []uint32{2, 1}, 2),
			named("colors", []float32{0.5, 0.5, 0, 0, 0, 1}, 2, 3))
	})
	voxcast(t, "grid scan.ply --size 1 --json -o grid.npz --origin", "2, -1, 0").succeeded(t)
	requireArrays(t, "grid.npz", named("grid_index", []int32{-2, 1, 0, 0, 1, 0}, 2, 3), named("origin", []float64{2, -1, 0}, 3))
}

func TestAMeshGivesItsVerticesWithAWarning(t *testing.T) {
	inFolder(t)
	for _, command := range readers[1:3] {
		voxcast(t, command+" mesh.ply --json --size 1").printed(t, map[string]any{"voxels": 4}).noted(t, "mesh.ply", "vertices")
	}
}

func TestACloudWithoutPointsIsValidInput(t *testing.T) {
	inFolder(t)
	check(format.Write(t.Context(), "none.npy", geom.NewArray([]float32{}, 0, 3)))
	eachDevice(t, func(t *testing.T, device string) {
		for _, command := range readers[1:5] {
			voxcast(t, command+" none.npy --json"+device).printed(t, map[string]any{"voxels": 0, "points": 0})
		}
	})
}

func TestTheSummarySaysWhatWasWritten(t *testing.T) {
	inFolder(t)
	for flags, want := range map[string]string{"": "Wrote nothing", " -o grid.ply": "Wrote grid.ply"} {
		if got := voxcast(t, "grid scan.ply --size 1"+flags); !strings.Contains(got.stdout, "2 voxels") || !strings.Contains(got.stdout, want) {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
}
