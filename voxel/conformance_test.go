package voxel_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
	"github.com/voxcast/voxcast/voxel"
)

// recorded is a case that the real Open3D answered.
type recorded struct {
	dir    string
	Kind   string
	Arrays map[string]string
	Params struct {
		MaxPoints *int       `json:"max_points_per_voxel"`
		MaxVoxels *int       `json:"max_voxels"`
		Size      float64    `json:"voxel_size"`
		Pooling   string     `json:"pooling_mode"`
		MinBound  *geom.Vec3 `json:"min_bound"`
	}
}

func eachRecorded(t *testing.T, operation string, run func(*testing.T, *engine.Device, recorded)) {
	root := sharedtest.Path(t, "conformance/"+operation)
	entries, err := os.ReadDir(root)
	if err != nil || len(entries) == 0 {
		t.Fatalf("no cases in %s: %v", root, err)
	}
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		for _, entry := range entries {
			c := recorded{dir: filepath.Join(root, entry.Name())}
			if err := json.Unmarshal(must(os.ReadFile(filepath.Join(c.dir, "case.json"))), &c); err != nil {
				t.Fatal(err)
			}
			t.Run(entry.Name(), func(t *testing.T) { run(t, device, c) })
		}
	})
}

func (c recorded) array(name string) geom.Array {
	return must(format.ReadArray(context.Background(), filepath.Join(c.dir, name+".npy")))
}

func (c recorded) floats(name string) []float64 {
	if single, ok := c.array(name).Data.([]float32); ok {
		return convert[float64](single)
	}
	return c.array(name).Data.([]float64)
}

func TestVoxelizeGivesOpen3DsAnswers(t *testing.T) {
	eachRecorded(t, "voxelize", func(t *testing.T, device *engine.Device, c recorded) {
		options := voxel.Options{
			Size: c.floats("in_voxel_size"), Min: c.floats("in_points_range_min"), Max: c.floats("in_points_range_max"),
			RowSplits: c.array("in_row_splits").Data.([]int64), MaxPoints: c.Params.MaxPoints, MaxVoxels: c.Params.MaxVoxels,
		}
		points := c.array("in_points")
		dims := points.Shape[1]
		var got, ownRule outcome
		switch data := points.Data.(type) {
		case []float32:
			got, ownRule = voxelize(t, device, data, dims, options), voxelizeOracle(data, dims, options)
		case []float64:
			got, ownRule = voxelize(t, device, data, dims, options), voxelizeOracle(data, dims, options)
		}
		sameOutcome(t, got, ownRule)
		if c.Kind != "defect" {
			sameOutcome(t, got, outcome{
				Dropped:        got.Dropped,
				CappedVoxels:   got.CappedVoxels,
				Dims:           dims,
				Coords:         c.array("out_voxel_coords").Data.([]int32),
				PointIndices:   c.array("out_voxel_point_indices").Data.([]int64),
				PointRowSplits: c.array("out_voxel_point_row_splits").Data.([]int64),
				BatchSplits:    c.array("out_voxel_batch_splits").Data.([]int64),
			})
		}
	})
}

func TestGridGivesOpen3DsAnswers(t *testing.T) {
	eachRecorded(t, "voxel_grid_from_points", func(t *testing.T, device *engine.Device, c recorded) {
		cloud := &geom.Cloud{Points: c.array("in_points")}
		colored := c.Arrays["in_colors"] != ""
		mode := map[string]voxel.ColorMode{"MIN": voxel.ColorMin, "MAX": voxel.ColorMax, "SUM": voxel.ColorSum}[c.Params.Pooling]
		if colored {
			cloud.Colors = convert[float32](c.floats("in_colors"))
		}
		got := buildGrid(t, device, cloud, voxel.GridOptions{Size: c.Params.Size, Origin: c.Params.MinBound, Color: mode})
		same(t, "origin", got.Origin[:], c.floats("out_origin"))
		same(t, "index", got.Index, c.array("out_grid_index").Data.([]int32))
		if colored {
			nearColors(t, got.Colors, convert[float32](c.floats("out_colors")))
		}
	})
}
