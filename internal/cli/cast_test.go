package cli

import (
	"math"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

var miss = float32(math.Inf(1))

const noID = math.MaxUint32

func TestCastKeepsTheRaysShapeAndNumbersTheScenes(t *testing.T) {
	inFolder(t)
	check(format.Write(t.Context(), "roof.npy", geom.NewArray([]float64{0.5, 0.5, 2.5}, 1, 3)))
	check(format.Write(t.Context(), "rays.npy", geom.NewArray([]float64{
		0.5, 0.5, 5, 0, 0, -1, // the roof
		2.5, 0.5, 5, 0, 0, -2, // the scan's second voxel
		1.5, 0.5, 5, 0, 0, -1, // between them
		0.5, 0.5, 5, 0, 0, 0, // invalid
	}, 2, 2, 6)))
	eachDevice(t, func(t *testing.T, device string) {
		line := "cast scan.ply roof.npy --size 1 --rays rays.npy --json -o hits.npz" + device
		voxcast(t, line).printed(t, map[string]any{"rays": 4, "hits": 2, "invalid_rays": 1})
		requireArrays(t, "hits.npz",
			named("t_hit", []float32{2, 2, miss, miss}, 2, 2),
			named("geometry_ids", []uint32{1, 0, noID, noID}, 2, 2),
			named("primitive_ids", []uint32{0, 1, noID, noID}, 2, 2),
			named("primitive_normals", []float32{0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0}, 2, 2, 3))
		arrays := readArchive(t, "hits.npz")
		if index := arrays["voxel_index"].Data.([]int32); index[3] != 2 || len(index) != 12 || len(arrays["primitive_uvs"].Data.([]float32)) != 8 {
			t.Errorf("got %v", arrays)
		}

		voxcast(t, line+" --tnear 3.5").succeeded(t)
		requireArrays(t, "hits.npz", named("t_hit", []float32{4, miss, miss, miss}, 2, 2))
		voxcast(t, line+" --query occluded --tnear 2.75 --tfar inf").succeeded(t)
		requireArrays(t, "hits.npz", named("occluded", []bool{true, false, false, false}, 2, 2))
		voxcast(t, line+" --query occluded --tfar 0").printed(t, map[string]any{"hits": 0})
	})
}

func TestCastWarnsOfInvalidRaysAndTakesOneRayOrNone(t *testing.T) {
	inFolder(t)
	check(format.Write(t.Context(), "dot.npy", geom.NewArray([]float32{0, 0, 0}, 1, 3)))
	check(format.Write(t.Context(), "one.npy", geom.NewArray([]float64{0, 0, 5, 0, 0, math.NaN()}, 6)))
	check(format.Write(t.Context(), "none.npy", geom.NewArray([]float32{}, 0, 6)))
	voxcast(t, "cast dot.npy --size 1 --rays one.npy -o hits.npz").noted(t, "1 invalid ray")
	requireArrays(t, "hits.npz", named("t_hit", []float32{miss}))
	voxcast(t, "cast dot.npy --size 1 --rays none.npy -o hits.npz --json").printed(t, map[string]any{"rays": 0})
	requireArrays(t, "hits.npz", named("voxel_index", []int32{}, 0, 3))
}

func TestBothKindsOfCameraGiveDepths(t *testing.T) {
	inFolder(t)
	// Straight down from (1.5,0.5,4). The four pixels meet the scan's top, z = 1, at x = 0.375, 1.125, 1.875 and 2.625.
	writeText("camera.json", `{"class_name": "PinholeCameraParameters", "version_major": 1, "version_minor": 0,
		"extrinsic": [1,0,0,0, 0,-1,0,0, 0,0,-1,0, -1.5,0.5,4,1],
		"intrinsic": {"width": 4, "height": 1, "intrinsic_matrix": [4,0,0, 0,4,0, 2,0.5,1]}}`)
	for _, camera := range []string{"--camera camera.json", "--eye 1.5,0.5,4 --target 1.5,0.5,0 --image 4x1 --fov 53.130102354"} {
		voxcast(t, "cast scan.ply --size 1 --tfar 3.5 --json -o hits.npz "+camera).succeeded(t)
		requireArrays(t, "hits.npz", named("t_hit", []float32{3, miss, miss, 3}, 1, 4), named("primitive_ids", []uint32{0, noID, noID, 1}, 1, 4))
	}
}
