package cli

import (
	"bytes"
	"os"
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
	voxcast(t, "voxelize mesh.ply --json --size 1").printed(t, map[string]any{"voxels": 4}).noted(t, "mesh.ply", "vertices")
}

func TestGridColorModes(t *testing.T) {
	inFolder(t)
	for mode, want := range map[string][]float32{"min": {0, 0, 0, 0, 0, 1}, "max": {1, 1, 0, 0, 0, 1}} {
		voxcast(t, "grid scan.ply --device cpu --json --size 1 -o grid.npz --color-mode "+mode).succeeded(t)
		requireArrays(t, "grid.npz", named("colors", want, 2, 3))
	}
}

func TestGridOfAMesh(t *testing.T) {
	inFolder(t)
	writeText("corner.obj", "v 0 0 0\nv 4 0 0\nv 0 4 0\nv 0 0 4\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")
	const grid = "grid corner.obj --device cpu --json --origin 0,0,0 "
	// The slope touches the cells whose indices add up to 1 to 4, and the other faces add (0,0,0).
	voxcast(t, grid+"--size 1 -o grid.binvox").printed(t, map[string]any{"voxels": 35, "triangles": 4})
	voxcast(t, grid+"--size 1 --solid").printed(t, map[string]any{"voxels": 10})
	voxcast(t, grid+"--size 9 --solid").printed(t, map[string]any{"voxels": 0}).noted(t, "corner.obj", "smaller --size")
	writeText("open.obj", "v 0 0 0\nv 4 0 0\nv 0 4 0\nv 0 0 4\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")
	voxcast(t, "grid open.obj --device cpu --json --size 1 --solid").noted(t, "open.obj", "open mesh")
	refused(t, grid+"--size 1e-7 -o out.npz", exitFailed, "corner.obj", "use a size of at least")
	refused(t, grid+"--size 1 --color-mode max", exitUsage, "corner.obj", "--color-mode")
	refused(t, "grid scan.ply --device cpu --size 1 --solid", exitUsage, "scan.ply", "--solid")
}

func TestASavedGridIsValidInput(t *testing.T) {
	inFolder(t)
	for _, saved := range []string{"grid.npz", "grid.ply"} {
		voxcast(t, "grid scan.ply --device cpu --json --size 1 --origin 2,-1,0 -o "+saved).succeeded(t)
		voxcast(t, "info --json "+saved).
			printed(t, map[string]any{"voxels": 2, "voxel_size": 1, "origin": []int{2, -1, 0}, "min": []float64{0.5, 0.5, 0.5}, "has_color": true})
		voxcast(t, "cast --device cpu --json --rays rays.npy -o hits.npz "+saved).succeeded(t)
		requireArrays(t, "hits.npz", named("t_hit", []float32{4}, 1), named("voxel_index", []int32{-2, 1, 0}, 1, 3))
		voxcast(t, "render --device cpu --json --image 16x16 -o out.png "+saved).printed(t, map[string]any{"voxels": 2, "voxel_size": 1})
		voxcast(t, "convert --json -o centers.xyz "+saved).printed(t, map[string]any{"points": 2}).noted(t, saved, "centres")
		voxcast(t, "grid --device cpu --json --size 0.5 "+saved).printed(t, map[string]any{"voxels": 2}).noted(t, saved, "size 1", "gaps")
		refused(t, "distance --device cpu --resolution 2 "+saved, exitFailed, saved, "voxel grid")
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

func TestResultsLargerThanTheMemoryCap(t *testing.T) {
	inFolder(t)
	requireGPU(t)
	writeText("corner.obj", "v 0 0 0\nv 4 0 0\nv 0 4 0\nv 0 0 4\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")
	for _, c := range []struct{ command, output string }{
		{"grid corner.obj --solid --size 0.05", "solid.npz"},
		{"grid corner.obj --size 0.02", "shell.npz"},
		{"grid shell.npz --size 0.021", "cells.npz"},
		{"downsample shell.npz --size 0.021", "thin.npz"},
	} {
		voxcast(t, c.command+" --device gpu --json -o "+c.output).succeeded(t)
		voxcast(t, c.command+" --device gpu --json --memory 1MiB -o capped.npz").succeeded(t)
		whole, capped := must(os.ReadFile(c.output)), must(os.ReadFile("capped.npz"))
		if !bytes.Equal(capped, whole) || len(whole) < 1<<19 {
			t.Errorf("%s gives %d bytes, and %d that differ under the cap", c.command, len(whole), len(capped))
		}
	}
}
