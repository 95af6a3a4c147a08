package cli

import (
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

func TestDownsample(t *testing.T) {
	inFolder(t)
	eachDevice(t, func(t *testing.T, device string) {
		voxcast(t, "downsample scan.ply --size 1 --json -o thin.npz"+device).
			printed(t, map[string]any{"points": 4, "voxels": 2, "dropped_points": 1}).noted(t, "scan.ply", "dropped 1 point")
		requireArrays(t, "thin.npz",
			named("points", []float32{0.625, 0.5, 0.5, 2.5, 0.5, 0.5}, 2, 3),
			named("colors", []float32{0.5, 0.5, 0, 0, 0, 1}, 2, 3),
			named("intensity", []float32{3, 1}, 2))
	})
	voxcast(t, "downsample scan.ply --size 2 --origin world --position center --feature max --json -o thin.npz").succeeded(t)
	requireArrays(t, "thin.npz", named("points", []float32{1, 1, 1, 3, 1, 1}, 2, 3), named("intensity", []float32{4, 1}, 2))
	voxcast(t, "downsample scan.ply --size 1 --position nearest --feature nearest --json -o thin.npz").succeeded(t)
	requireArrays(t, "thin.npz", named("points", []float32{0.5, 0.5, 0.5, 2.5, 0.5, 0.5}, 2, 3), named("intensity", []float32{2, 1}, 2))
	voxcast(t, "downsample scan.ply --size 1 --json -o thin.npy").
		printed(t, map[string]any{"lost": []string{"the colours", `the attribute "intensity"`}})
	voxcast(t, "downsample scan.ply --size 1 --position max").failed(t, exitUsage, "--position", "center")
	voxcast(t, "downsample scan.ply --size 1e-12").failed(t, exitFailed, "scan.ply", "use a size of at least")
	check(format.Write(t.Context(), "none.npy", geom.NewArray([]float32{}, 0, 3)))
	voxcast(t, "downsample none.npy --size 1 --json -o thin.npz").printed(t, map[string]any{"voxels": 0})
}

func TestDownsampleOfRealFiles(t *testing.T) {
	survey, table := sharedtest.Path(t, "data/laz/lone-star-split-2.laz"), sharedtest.Path(t, "data/pcd/table_scene_mug_stereo_textured.pcd")
	inFolder(t)
	voxels := voxcast(t, "grid --size 0.1 --json", survey).succeeded(t)["voxels"]
	voxcast(t, "downsample --size 0.1 --json -o thin.las", survey).printed(t, map[string]any{"voxels": voxels})
	voxcast(t, "info thin.las --json").printed(t, map[string]any{"points": voxels})
	voxcast(t, "downsample --size 0.01 --json", table).printed(t, map[string]any{"dropped_points": 307200 - 209280})
}

func TestVoxelizeWritesPaddedFeaturesAndPointVoxels(t *testing.T) {
	inFolder(t)
	eachDevice(t, func(t *testing.T, device string) {
		voxcast(t, "voxelize scan.ply --size 1 --max-points 2 --padded --point-voxels --json -o out.npz"+device).succeeded(t)
		requireArrays(t, "out.npz",
			named("voxel_features", []float32{0.5, 0.5, 0.5, 2, 0.75, 0.5, 0.5, 4, 2.5, 0.5, 0.5, 1, 0, 0, 0, 0}, 2, 2, 4),
			named("voxel_num_points", []int32{2, 1}, 2),
			named("point_voxel_indices", []int32{1, 0, -1, 0}, 4))
	})
	voxcast(t, "voxelize scan.ply scan.ply --size 1 --max-points 1 --padded --channels intensity,colors --json -o out.npz").succeeded(t)
	requireArrays(t, "out.npz", named("voxel_features", []float32{2, 1, 0, 0, 1, 0, 0, 1, 2, 1, 0, 0, 1, 0, 0, 1}, 4, 1, 4))
	voxcast(t, "voxelize scan.ply --size 1 --padded").failed(t, exitUsage, "--max-points")
	voxcast(t, "voxelize scan.ply --size 1 --channels points").failed(t, exitUsage, "--padded")
	voxcast(t, "voxelize scan.ply --size 1 --max-points 1 --padded --channels ring").failed(t, exitFailed, "ring", "intensity")
	voxcast(t, "voxelize scan.ply --size 1 --max-points 2000000000 --padded").failed(t, exitFailed, "keep at most")
}
