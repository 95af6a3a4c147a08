package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

// The voxel package runs these cases on every device; here they prove the flags and the files.
func TestVoxelizeMatchesOpen3D(t *testing.T) {
	cases := must(filepath.Glob(filepath.Join(sharedtest.Path(t, "conformance/voxelize"), "*", "case.json")))
	if len(cases) == 0 {
		t.Fatal("there are no cases")
	}
	for _, path := range cases {
		var c struct {
			Case, Kind string
			Params     struct {
				MaxPoints *int `json:"max_points_per_voxel"`
				MaxVoxels *int `json:"max_voxels"`
			}
		}
		if check(json.Unmarshal(must(os.ReadFile(path)), &c)); c.Kind == "defect" {
			continue
		}
		t.Run(c.Case, func(t *testing.T) {
			t.Chdir(t.TempDir())
			load := func(prefix, name string) geom.NamedArray {
				return geom.NamedArray{Name: name, Array: must(format.ReadArray(t.Context(), filepath.Join(filepath.Dir(path), prefix+name+".npy")))}
			}
			vector := func(name string) string {
				return strings.ReplaceAll(strings.Trim(fmt.Sprint(load("in_", name).Data), "[]"), " ", ",")
			}
			check(format.Write(t.Context(), "in.npz", []geom.NamedArray{load("in_", "points"), load("in_", "row_splits")}))
			line := fmt.Sprintf("voxelize in.npz --json -o out.npz --size %s --min=%s --max %s",
				vector("voxel_size"), vector("points_range_min"), vector("points_range_max"))
			for flag, limit := range map[string]*int{"--max-points": c.Params.MaxPoints, "--max-voxels": c.Params.MaxVoxels} {
				if limit != nil {
					line += fmt.Sprintf(" %s %d", flag, *limit)
				}
			}
			voxcast(t, line).printed(t, map[string]any{"device": "cpu"})
			requireArrays(t, "out.npz", load("out_", "voxel_coords"), load("out_", "voxel_point_indices"),
				load("out_", "voxel_point_row_splits"), load("out_", "voxel_batch_splits"))
		})
	}
}

func TestSeveralInputsAreOneBatchInTheWidestPrecision(t *testing.T) {
	inFolder(t)
	// In float32, the first two points would be one.
	check(format.Write(t.Context(), "far.npz", []geom.NamedArray{
		named("points", []float64{1e8 + 1.5, 0.5, 0.5, 1e8 + 0.5, 0.5, 0.5, 0.5, 0.5, 0.5}, 3, 3),
		named("row_splits", []int64{0, 2, 2, 3}, 4),
	}))
	eachDeviceAndMode(t, func(t *testing.T, device string) {
		voxcast(t, "voxelize scan.ply far.npz --size 1 --min 0,0,0 --max 2e8,1,1 --json -o out.npz"+device).
			printed(t, map[string]any{"items": 4, "points": 7, "dropped_points": 1, "kept_points": 6, "voxels": 5}).
			noted(t, "dropped 1 point")
		requireArrays(t, "out.npz",
			named("voxel_coords", []int32{0, 0, 0, 2, 0, 0, 1e8, 0, 0, 1e8 + 1, 0, 0, 0, 0, 0}, 5, 3),
			named("voxel_point_indices", []int64{1, 3, 0, 5, 4, 6}, 6),
			named("voxel_point_row_splits", []int64{0, 2, 3, 4, 5, 6}, 6),
			named("voxel_batch_splits", []int64{0, 2, 4, 4, 5}, 5))
	})
}

func TestTheDefaultRangeKeepsEveryFinitePointAndTheBytesRepeat(t *testing.T) {
	inFolder(t)
	for _, output := range []string{"a.npz", "b.npz"} {
		voxcast(t, "voxelize scan.ply --size 1 --json -o "+output).printed(t, map[string]any{"kept_points": 3, "voxels": 2})
	}
	requireArrays(t, "a.npz", named("voxel_coords", []int32{0, 0, 0, 1, 0, 0}, 2, 3))
	if !bytes.Equal(must(os.ReadFile("a.npz")), must(os.ReadFile("b.npz"))) {
		t.Error("the same job wrote different bytes")
	}
}

func TestCapsCountWhatTheyRemove(t *testing.T) {
	inFolder(t)
	writeText("row.xyz", "0 0 0\n0.5 0 0\n1.5 0 0\n2.5 0 0\n2.6 0 0\n")
	const line = "voxelize row.xyz row.xyz --size 1"
	voxcast(t, line+" --json --max-voxels 1").printed(t, map[string]any{"capped_voxels": 4, "capped_points": 6}).noted(t, "4 voxels and 6 points")
	voxcast(t, line+" --json --max-points 1").printed(t, map[string]any{"capped_voxels": 0, "capped_points": 4}).noted(t, "removed 4 points")
	if got := voxcast(t, line+" --max-voxels 1"); !strings.Contains(got.stdout, "4 voxels and 6 points") {
		t.Errorf("the summary is %q", got.stdout)
	}
	if got := voxcast(t, line+" --max-voxels 3 --max-points 2"); got.status != 0 || got.stderr != "" {
		t.Errorf("caps that remove nothing give %+v", got)
	}
}

func TestAnArraysFurtherColumnsAreAttributes(t *testing.T) {
	inFolder(t)
	check(format.Write(t.Context(), "k.npy", geom.NewArray([]float32{0.25, 0, 0, 10, 0.75, 0, 0, 30}, 2, 4)))
	check(format.Write(t.Context(), "six.npy", geom.NewArray([]float64{0.25, 0, 0, 1, 2, 3, 0.75, 0, 0, 3, 4, 5}, 2, 6)))
	refused(t, "voxelize k.npy --size 1", exitUsage, "--size 1,1,1,", "--size 1,1,1,1")
	voxcast(t, "voxelize k.npy --size 1,1,1,1 --json").printed(t, map[string]any{"voxels": 2})
	for _, flags := range []string{"--size 1,1,1", "--size 1 --min 0,0,0"} {
		voxcast(t, "voxelize k.npy --padded --max-points 2 --json -o out.npz "+flags).succeeded(t)
		requireArrays(t, "out.npz", named("voxel_coords", []int32{0, 0, 0}, 1, 3), named("voxel_features", []float32{0.25, 0, 0, 10, 0.75, 0, 0, 30}, 1, 2, 4))
	}
	eachDevice(t, func(t *testing.T, device string) {
		for _, start := range []string{"downsample k.npy", "downsample k*.npy k.npy", "convert k.npy then downsample"} {
			voxcast(t, start+" --size 5 --json -o out.npz"+device).succeeded(t)
			requireArrays(t, "out.npz", named("points", []float32{0.5, 0, 0}, 1, 3), named("intensity", []float32{20}, 1))
		}
		voxcast(t, "downsample six.npy --size 5 --json -o out.npz"+device).succeeded(t)
		requireArrays(t, "out.npz", named("features", []float64{2, 3, 4}, 1, 3))
	})
	for _, line := range []string{"render k.npy --color intensity --image 8x8 -o k.png", "grid k.npy six.npy --size 1", "convert k.npy -o k.las"} {
		voxcast(t, line+" --json").succeeded(t)
	}
	voxcast(t, "convert k.npy --json -o same.npz").succeeded(t)
	requireArrays(t, "same.npz", named("points", []float32{0.25, 0, 0, 10, 0.75, 0, 0, 30}, 2, 4))
}
