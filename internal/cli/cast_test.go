package cli

import (
	"math"
	"strings"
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

func TestCastCountsEveryKindOfInvalidRay(t *testing.T) {
	inFolder(t)
	nan := float32(math.NaN())
	check(format.Write(t.Context(), "rays.npy", geom.NewArray([]float32{
		0.5, 0.5, 5, 0, 0, 0,
		0.5, 0.5, 5, 0, 0, -1e-40,
		0.5, 0.5, 5, 0, nan, -1,
		0.5, 0.5, 5, 0, 0, -miss,
		nan, 0.5, 5, 0, 0, -1,
		0.5, 0.5, miss, 0, 0, -1,
		0.5, 0.5, 5, 0, 0, -1e-30, // short, but valid
	}, 7, 6)))
	voxcast(t, "cast scan.ply --size 1 --rays rays.npy --device cpu --json").printed(t, map[string]any{"hits": 1, "invalid_rays": 6})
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

// cubeOBJ is the cube [0,2]³, whose last face is its top.
const cubeOBJ = `v 0 0 0
v 2 0 0
v 2 2 0
v 0 2 0
v 0 0 2
v 2 0 2
v 2 2 2
v 0 2 2
f 1 4 3 2
f 1 2 6 5
f 2 3 7 6
f 3 4 8 7
f 4 1 5 8
f 5 6 7 8
`

// withMeshes is inFolder with cube.obj, and void.npz, a mesh without triangles.
func withMeshes(t *testing.T) {
	inFolder(t)
	writeText("cube.obj", cubeOBJ)
	check(format.Write(t.Context(), "void.npz", []geom.NamedArray{named("vertices", make([]float32, 3), 1, 3), named("triangles", []uint32{}, 0, 3)}))
}

func TestEveryRayQueryTakesAMixOfMeshesAndClouds(t *testing.T) {
	withMeshes(t)
	// Down through the cube's top, a voxel from z = 1 to 0, and the cube's floor; then through a voxel beside it; then past all.
	check(format.Write(t.Context(), "rays.npy", geom.NewArray([]float32{0.25, 0.5, 5, 0, 0, -1, 2.5, 0.5, 5, 0, 0, -1, 9, 9, 5, 0, 0, -1}, 1, 3, 6)))
	eachDevice(t, func(t *testing.T, device string) {
		line := "cast void.npz scan.ply cube.obj --size 1 --rays rays.npy --json -o out.npz" + device
		voxcast(t, line).printed(t, map[string]any{"hits": 2, "triangles": 12, "voxels": 2, "shape": []int{1, 3}})
		requireArrays(t, "out.npz", named("t_hit", []float32{3, 4, miss}, 1, 3), named("geometry_ids", []uint32{2, 1, noID}, 1, 3),
			named("voxel_index", []int32{-1, -1, -1, 2, 0, 0, -1, -1, -1}, 1, 3, 3))
		voxcast(t, line+" --query count").printed(t, map[string]any{"hits": 2, "intersections": 4})
		requireArrays(t, "out.npz", named("counts", []int32{3, 1, 0}, 1, 3))
		voxcast(t, line+" --query list --tfar 4.5").printed(t, map[string]any{"hits": 2, "intersections": 3})
		requireArrays(t, "out.npz", named("ray_splits", []uint32{0, 2, 3, 3}, 4), named("ray_ids", []uint32{0, 0, 1}, 3),
			named("t_hit", []float32{3, 4, 4}, 3), named("geometry_ids", []uint32{2, 1, 1}, 3))
		voxcast(t, line+" --query occluded --tfar 3.5").printed(t, map[string]any{"hits": 1})
		requireArrays(t, "out.npz", named("occluded", []bool{true, false, false}, 1, 3))
	})
}

func TestAMeshWithoutTrianglesIsAnEmptyScene(t *testing.T) {
	withMeshes(t)
	for _, source := range []string{"--rays rays.npy", "--projection orthographic", "--projection panorama --image 4x2", "--lidar 16"} {
		voxcast(t, "cast void.npz --json -o out.npz "+source).printed(t, map[string]any{"hits": 0}).noted(t, "void.npz", "without triangles")
	}
	writeText("void.off", "OFF\n0 0 0\n")
	voxcast(t, "cast void.off --rays rays.npy --json").printed(t, map[string]any{"hits": 0})
	voxcast(t, "distance void.npz void.off --resolution 1 --json -o out.npz").succeeded(t)
	requireArrays(t, "out.npz", named("distance", []float32{miss}, 1, 1, 1))
}

func TestAnOrthographicCameraMakesAHeightMapOfTheWholeScene(t *testing.T) {
	withMeshes(t)
	eachDevice(t, func(t *testing.T, device string) {
		// The scan's voxels reach to x = 3, and north is at the top.
		line := "cast cube.obj scan.ply --size 1 --projection orthographic --json -o out.npz" + device
		for _, flags := range []string{" --pixel-size 1", " --image 3x2"} {
			voxcast(t, line+flags).printed(t, map[string]any{"eye": []float64{1.5, 1, 3}, "pixel_size": 1})
			requireArrays(t, "out.npz", named("t_hit", []float32{1, 1, miss, 1, 1, 2}, 2, 3))
		}
		voxcast(t, line+" --eye 2,-4,1 --target 2,0,1 --pixel-size 1 --image 2x2").succeeded(t)
		requireArrays(t, "out.npz", named("t_hit", []float32{4, miss, 4, 4}, 2, 2))
	})
	voxcast(t, "cast scan.ply --size 1 --projection orthographic --json").printed(t, map[string]any{"shape": []int{427, 1280}})
}

func TestAPanoramaLooksAllAroundWithALevelHorizon(t *testing.T) {
	withMeshes(t)
	eachDevice(t, func(t *testing.T, device string) {
		// Two columns look left and right of the target.
		line := "cast cube.obj --projection panorama --image 2x1 --json -o out.npz" + device
		for flags, want := range map[string][]float32{"": {1, 1}, " --eye 0.25,0.5,1": {1.5, 0.5}, " --eye 0.25,0.5,1 --target 0.25,9,7": {0.25, 1.75}} {
			voxcast(t, line+flags).succeeded(t)
			requireArrays(t, "out.npz", named("t_hit", want, 1, 2))
		}
	})
}

func TestASensorThatSeesNothingIsToldWhy(t *testing.T) {
	withMeshes(t)
	voxcast(t, "cast cube.obj --lidar vlp16 --eye 500,0,0").noted(t, "from 0,0,0 to 2,2,2", "0 to 100")
	writeText("dot.xyz", "5 5 5\n")
	voxcast(t, "grid dot.xyz --size 1 --json -o dot.npz").succeeded(t)
	voxcast(t, "cast dot.npz --size 5 --projection orthographic --image 4x4").noted(t, "--size has no effect")
	voxcast(t, "cast dot.xyz --size 1 --lidar vlp16 --eye 5,5,5.25").noted(t, "inside a voxel")
}

func TestFaultyMeshesAreNamed(t *testing.T) {
	withMeshes(t)
	writeText("index.obj", cubeOBJ+"f 1 2 9\n")
	writeText("huge.obj", strings.Replace(cubeOBJ, "v 2 2 2", "v 2 1e35 2", 1))
	check(format.Write(t.Context(), "index.npz", []geom.NamedArray{named("vertices", make([]float32, 9), 3, 3), named("triangles", []int32{0, 1, -1}, 1, 3)}))
	for _, file := range []string{"index.obj", "index.npz"} {
		for _, command := range []string{"cast --rays rays.npy", "cast --projection orthographic", "distance --resolution 2"} {
			refused(t, command+" -o out.npz cube.obj "+file, exitFailed, file)
		}
	}
	refused(t, "cast --rays rays.npy -o out.npz cube.obj huge.obj", exitFailed, "huge.obj")
}

func TestCastRefusesFlagsThatDoNotFitTogether(t *testing.T) {
	withMeshes(t)
	for flags, part := range map[string]string{
		"scan.ply --rays rays.npy":                    "scan.ply is a cloud",
		"--rays rays.npy --lidar 16":                  "one or the other",
		"--rays rays.npy --projection panorama":       "one or the other",
		"--rays rays.npy --noise 0":                   "need --lidar",
		"--projection pinhole":                        "needs rays",
		"--projection fisheye":                        "--projection",
		"--projection panorama --fov 90":              "--fov",
		"--projection panorama --target 1,1,9":        "parallel",
		"--projection orthographic --eye 1,1,9":       "--target",
		"--projection orthographic --pixel-size 1e-9": "limit",
		"--eye 1,1,9 --target 1,1,0 --pixel-size 1":   "--pixel-size",
		"--lidar vlp17":                               "vlp16",
		"--lidar 16 --image 4x4":                      "not a camera",
		"--lidar 16 --heading 5 --target 1,2,3":       "--heading",
		"--lidar 16 --columns 512":                    "--lidar-columns",
		"--lidar 16 --lidar-columns 0":                "--lidar-columns",
		"--lidar 16 --min-range 200":                  "--max-range",
		"--lidar 16 --max-range 0":                    "--max-range",
		"--lidar 16 --max-range 5 --tfar 6":           "--tfar",
		"--lidar 16 --tnear -1":                       "--tnear",
		"--lidar 16 --noise -1":                       "--noise",
		"--lidar 16 --noise 1 --query count":          "--noise",
	} {
		refused(t, "cast cube.obj -o out.npz "+flags, exitUsage, part)
	}
	refused(t, "cast cube.obj --lidar absent.csv -o out.npz", exitFailed, "absent.csv")
	refused(t, "cast cube.obj --lidar 16 --query count -o out.ply", exitFailed, "out.ply", ".npz")
	refused(t, "cast cube.obj --rays rays.npy -o out.ply", exitFailed, "out.ply", ".npz")
}
