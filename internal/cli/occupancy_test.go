package cli

import (
	"fmt"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

// writeFrames writes two frames, and in each layout the poses that put their points at x = 2.5 and 4.5.
func writeFrames(t *testing.T) {
	inFolder(t)
	writeText("a.csv", "x,y,z,label\n2,0,0,7\n2.1,0,0,3\n2.2,0,0,7\n0,0,0,1\n")
	writeText("b.csv", "x,y,z,label\n0,-4,0,9\n")
	writeText("kitti.txt", "1 0 0 0.5 0 1 0 0.5 0 0 1 0.5\n0 -1 0 0.5 1 0 0 0.5 0 0 1 5e-1")
	writeText("tum.txt", "\ufeff# time x y z qx qy qz qw\r\n1.5 0.5 0.5 0.5 0 0 0 1\r\n\r\n2.5,0.5,0.5,0.5,0,0,0.7071,0.7071\r\n")
	check(format.Write(t.Context(), "poses.npy", geom.NewArray([]float32{
		1, 0, 0, 0.5, 0, 1, 0, 0.5, 0, 0, 1, 0.5, 0, 0, 0, 1,
		0, -1, 0, 0.5, 1, 0, 0, 0.5, 0, 0, 1, 0.5, 0, 0, 0, 1,
	}, 2, 4, 4)))
}

func TestOccupancyReadsEachLayoutOfPoses(t *testing.T) {
	writeFrames(t)
	// The camera looks along x from 1 behind the LiDAR, with its own x to the right and y down.
	writeText("calib.txt", "P0: 700 0 600 0 0 700 180 0 0 0 1 0\nTr: 0 -1 0 0 0 0 -1 0 1 0 0 1\n")
	writeText("camera.txt", "1 0 0 -0.5 0 1 0 -0.5 0 0 1 0.5\n0 0 -1 0.5 0 1 0 -0.5 1 0 0 1.5\n")
	for _, poses := range []string{"kitti.txt", "tum.txt", "poses.npy", "camera.txt --calib calib.txt"} {
		voxcast(t, "occupancy a.csv b.csv --size 1 --json -o map.npz --poses "+poses).
			printed(t, map[string]any{"occupied": 2, "free": 3, "points": 5, "dropped_points": 1}).noted(t, "dropped 1 point")
		requireArrays(t, "map.npz", named("occupied_index", []int32{2, 0, 0, 4, 0, 0}, 2, 3),
			named("free_index", []int32{0, 0, 0, 1, 0, 0, 3, 0, 0}, 3, 3), named("origin", []float64{0, 0, 0}, 3))
	}
}

func TestOccupancyWritesDenseArraysForARange(t *testing.T) {
	writeFrames(t)
	writeText("camera.json", `{"extrinsic": [0,0,1,0, 1,0,0,0, 0,1,0,0, -0.5,-0.5,3,1],
		"intrinsic": {"width": 1, "height": 1, "intrinsic_matrix": [1,0,0, 0,1,0, 0.5,0.5,1]}}`)
	eachDevice(t, func(t *testing.T, device string) {
		voxcast(t, "occupancy a.csv b.csv --poses kitti.txt --size 1 --min 1,0,0 --max 6,1,1 --camera camera.json --json -o map.npz"+device).succeeded(t)
		requireArrays(t, "map.npz",
			named("state", []uint8{1, 2, 1, 2, 0}, 5, 1, 1),
			named("labels", []int32{-1, 7, -1, 9, -1}, 5, 1, 1),
			named("mask_lidar", []bool{true, true, true, true, false}, 5, 1, 1),
			named("mask_camera", []bool{true, true, false, false, false}, 5, 1, 1))
	})
}

func TestOccupancyNamesTheCauseOfBadInput(t *testing.T) {
	writeFrames(t)
	for text, want := range map[string]string{
		"# nothing\n":                  "no poses",
		"1 2 3\n":                      "3 numbers",
		"t x y z qx qy qz qw\n":        "not a number",
		"0 0 0 0 1 5 6 7\n":            "quaternion",
		"1 0 0 0 1 0 0 0 1 5 6 7\n":    "not a rotation",
		"1 0 0 nan 0 1 0 0 0 0 1 0\n":  "finite",
		"0 0 0 0 0 0 0 1\n0 0 0 0 0\n": "line 2",
	} {
		writeText("bad.txt", text)
		voxcast(t, "occupancy a.csv --size 1 --poses bad.txt").failed(t, 1, "bad.txt", want)
	}
	const command = "occupancy --poses kitti.txt "
	writeText("huge.csv", "x,y,z,label\n1,0,0,70000\n")
	voxcast(t, command+"a.csv --size 1").failed(t, 1, "2 poses for 1 frame")
	voxcast(t, command+"a.csv missing.bin --size 1").failed(t, 1, "missing.bin")
	voxcast(t, command+"a.csv b.csv --size 1e-6").failed(t, 1, "a size of at least")
	voxcast(t, command+"a.csv huge.csv --size 1 --min 0,0,0 --max 1,1,1").failed(t, 1, "scan 2", "70000")
	voxcast(t, command+"a.csv b.csv --size 1 --calib tum.txt").failed(t, 1, "tum.txt", "Tr:")
	voxcast(t, command+"--size 1").failed(t, exitUsage, "frames")
	voxcast(t, command+"a.csv b.csv --size 1 --min 0,0,0").failed(t, exitUsage, "--max")
	voxcast(t, command+"a.csv b.csv --size 1 --camera c.json").failed(t, exitUsage, "--min")
}

func TestOccupancyNamesTheFlagsThatTameAStrayPoint(t *testing.T) {
	inFolder(t)
	writeText("stray.xyz", "1.5 0.5 0.5\n1e30 0 0\n")
	writeText("still.txt", "1 0 0 0 0 1 0 0 0 0 1 0\n")
	const line = "occupancy stray.xyz --poses still.txt --size 1 --device cpu --json"
	refused(t, line+" -o out.npz", exitFailed, "too large", "--max-range")
	refused(t, line+" --max-range inf -o out.npz", exitFailed, "too large")
	refused(t, line+" --max-range 0 -o out.npz", exitUsage, "above 0")
	voxcast(t, line+" --max-range 5").printed(t, map[string]any{"occupied": 1})
}

// writeMarked writes points along x, of which the last two are withheld, with a class and an intensity that some lack.
func writeMarked(t *testing.T, path, class string, withheld geom.NamedArray) {
	cloud := geom.NewCloud([]float32{2.1, 0.5, 0.5, 2.2, 0.5, 0.5, 2.3, 0.5, 0.5, 2.4, 0.5, 0.5, 9.5, 0.5, 0.5})
	cloud.Attributes = []geom.NamedArray{named(class, []float32{99999, 99999, 6, 2, 2}, 5), named("scalar_Intensity", []int16{-1, 20, 30, 40, 50}, 5), withheld}
	cloud.Attributes[0].NoData, cloud.Attributes[1].NoData = new(99999.0), new(-1.0)
	check(format.Write(t.Context(), path, cloud))
}

func TestOccupancyAndVoxelizeKnowSpellingsAndMarks(t *testing.T) {
	inFolder(t)
	writeText("still.txt", "1 0 0 0 0 1 0 0 0 0 1 0\n")
	for class, withheld := range map[string]geom.NamedArray{
		"scalar_Classification": named("scalar_Withheld", []float32{0, 0, 0, 1, 1}, 5),
		"Label":                 named("classification_flags", []uint8{0, 1, 8, 4, 5}, 5),
		"semantic_class":        named("withheld", []bool{false, false, false, true, true}, 5),
	} {
		writeMarked(t, "marked.npz", class, withheld)
		const occupancy = "occupancy marked.npz --poses still.txt --size 1 --json -o out.npz"
		voxcast(t, occupancy).printed(t, map[string]any{"withheld_points": 2, "dropped_points": 0, "occupied": 1, "shape": []int{3, 1, 1}})
		voxcast(t, occupancy+" --min 2,0,0 --max 3,1,1").succeeded(t)
		requireArrays(t, "out.npz", named("labels", []int32{6}, 1, 1, 1))

		const voxelize = "voxelize marked.npz --size 1 --json -o out.npz"
		voxcast(t, voxelize+" --point-voxels").printed(t, map[string]any{"withheld_points": 2, "dropped_points": 0, "kept_points": 3, "voxels": 1})
		requireArrays(t, "out.npz", named("point_voxel_indices", []int32{0, 0, 0, -1, -1}, 5))
		voxcast(t, voxelize+" --padded --max-points 3").succeeded(t)
		if got := fmt.Sprint(readArchive(t, "out.npz")["voxel_features"].Data); got != "[2.1 0.5 0.5 NaN 2.2 0.5 0.5 20 2.3 0.5 0.5 30]" {
			t.Errorf("the features are %s", got)
		}
	}
}
