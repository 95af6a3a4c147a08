package cli

import (
	"math"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

func TestDistanceKeepsThePointsShapeAndPrecision(t *testing.T) {
	withMeshes(t)
	check(format.Write(t.Context(), "narrow.npy", geom.NewArray([]float32{1, 0.5, 1.75, -3, -3, -1}, 2, 1, 3)))
	check(format.Write(t.Context(), "wide.npy", geom.NewArray([]float64{1, 0.5, 5}, 3)))
	check(format.Write(t.Context(), "whole.npy", geom.NewArray([]int64{1, 1, 5}, 1, 3)))
	check(format.Write(t.Context(), "none.npy", geom.NewArray([]float32{}, 0, 3)))
	voxcast(t, "convert cube.obj -o cube.stl --json").succeeded(t)
	corner := float32(math.Sqrt(19))
	eachDevice(t, func(t *testing.T, device string) {
		for flags, want := range map[string]geom.NamedArray{
			"narrow.npy":                                  named("distance", []float32{0.25, corner}, 2, 1),
			"narrow.npy --query signed":                   named("signed_distance", []float32{-0.25, corner}, 2, 1),
			"narrow.npy --query occupancy --samples 3":    named("occupancy", []float32{1, 0}, 2, 1),
			"narrow.npy --query occupancy --sign winding": named("occupancy", []float32{1, 0}, 2, 1),
			"narrow.npy --query closest":                  named("points", []float32{1, 0.5, 2, 0, 0, 0}, 2, 1, 3),
			"wide.npy --query closest":                    named("points", []float64{1, 0.5, 2}, 3),
			"whole.npy":                                   named("distance", []float32{3}, 1),
			"none.npy --query closest":                    named("primitive_uvs", []float32{}, 0, 2),
		} {
			got := voxcast(t, "distance cube.stl --json -o out.npz --points "+flags+device)
			if got.succeeded(t); got.stderr != "" {
				t.Errorf("%s warned: %s", flags, got.stderr)
			}
			requireArrays(t, "out.npz", want)
		}
	})
}

func TestDistanceTakesACloudAndSaysWhichPointsHaveNoAnswer(t *testing.T) {
	withMeshes(t)
	want := map[string]any{"points": 4, "invalid_points": 1, "inside": 2, "min_distance": -0.5, "max_distance": 0.5}
	voxcast(t, "distance cube.obj --points scan.ply --query signed --json").printed(t, want).noted(t, "scan.ply", "1 point", "not finite")
}

func TestALatticesPlaceIsInItsOutput(t *testing.T) {
	withMeshes(t)
	eachDevice(t, func(t *testing.T, device string) {
		line := "distance cube.obj --query signed --json -o out.npz" + device
		voxcast(t, line+" --resolution 3").printed(t, map[string]any{"shape": []int{3, 3, 3}, "inside": 1, "min_distance": -1})
		requireArrays(t, "out.npz", named("origin", []float64{-0.1, -0.1, -0.1}, 3), named("spacing", []float64{1.1, 1.1, 1.1}, 3))
		voxcast(t, line+" --resolution 2,1,2 --min 1,0,1.5 --max 5,2,6").printed(t, map[string]any{"origin": []float64{1, 1, 1.5}})
		requireArrays(t, "out.npz", named("signed_distance", []float32{-0.5, 4, 3, 5}, 2, 1, 2), named("spacing", []float64{4, 0, 4.5}, 3))
	})
}

func TestOnlyTheAutomaticSignWarnsOfAnOpenMesh(t *testing.T) {
	withMeshes(t)
	writeText("box.obj", strings.TrimSuffix(cubeOBJ, "f 5 6 7 8\n"))
	// Open3D's ray, along (1,1,1), leaves from here through the missing top.
	check(format.Write(t.Context(), "in.npy", geom.NewArray([]float32{0.5, 0.5, 1}, 1, 3)))
	const line = "distance box.obj --points in.npy --query occupancy --json"
	voxcast(t, line).printed(t, map[string]any{"inside": 1}).noted(t, "box.obj", "open", "--sign")
	for sign, inside := range map[string]int{"winding": 1, "parity": 0} {
		if got := voxcast(t, line+" --sign "+sign).printed(t, map[string]any{"inside": inside}); got.stderr != "" {
			t.Errorf("--sign %s warned: %s", sign, got.stderr)
		}
	}
}

func TestDistanceRefusesWhatItCannotAnswer(t *testing.T) {
	withMeshes(t)
	for flags, part := range map[string]string{
		"":                                          "needs points",
		"--points scan.ply --resolution 4":          "one or the other",
		"--resolution 0":                            "--resolution",
		"--resolution 4,4":                          "--resolution",
		"--resolution 1025":                         "limit",
		"--resolution 4000000000":                   "limit",
		"--resolution 813 --query closest":          "limit",
		"--resolution 4 --min 0,0,0":                "--max",
		"--resolution 4 --min 0,2,0 --max 1,1,1":    "swap",
		"--resolution 4 --query nearest":            "--query",
		"--resolution 4 --sign parity":              "--query signed",
		"--resolution 4 --query signed --samples 2": "odd",
		"--resolution 4 --query signed --sign winding --samples 3": "--samples",
	} {
		refused(t, "distance cube.obj -o out.npz "+flags, exitUsage, part)
	}
	check(format.Write(t.Context(), "whole.npy", geom.NewArray(make([]int32, 3), 1, 1, 3)))
	refused(t, "distance cube.obj -o out.npz --points rays.npy", exitFailed, "rays.npy", "[...,3]")
	refused(t, "distance cube.obj -o out.npz --points whole.npy", exitFailed, "whole.npy", "float32")
	refused(t, "distance cube.obj -o out.npz --points absent.laz", exitFailed, "absent.laz")
	refused(t, "distance cube.obj scan.ply -o out.npz --resolution 2", exitFailed, "scan.ply is a cloud")
	refused(t, "distance cube.obj -o out.ply --resolution 2", exitFailed, "out.ply", ".npz")
}

func TestEveryCommandOnSurfacesDropsAndCountsBrokenTriangles(t *testing.T) {
	withMeshes(t)
	writeText("box.obj", cubeOBJ+"v nan nan nan\nf 1 2 9\n")
	for line, want := range map[string]map[string]any{
		"distance --resolution 3 --query signed": {"inside": 1},
		"grid --size 1":                          {"voxels": 26},
		"grid --size 1 --solid":                  {"voxels": 8},
		"cast --image 4x4 --projection panorama": {"hits": 16},
		"render --image 16x12 -o out.png":        {},
	} {
		want["triangles"], want["dropped_triangles"] = 13, 1
		voxcast(t, line+" box.obj --device cpu --json").printed(t, want).noted(t, "box.obj", "dropped 1 triangle")
	}
}
