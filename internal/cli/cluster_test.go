package cli

import (
	"slices"
	"testing"
)

func TestCluster(t *testing.T) {
	inFolder(t)
	writeText("row.csv", "x,y,z,withheld\n9,0,0,0\n0,0,0,0\n1,0,0,0\n2,0,0,1\n3,0,0,0\n4,0,0,0\nnan,0,0,0\n")
	eachDevice(t, func(t *testing.T, device string) {
		voxcast(t, "cluster row.csv --radius 1.5 --min-points 2 --json -o row.npz"+device).printed(t, map[string]any{
			"points": 7, "clusters": 2, "noise_points": 1, "withheld_points": 1, "not_finite_points": 1,
		})
		if got := readArchive(t, "row.npz")["cluster_id"].Data.([]int32); !slices.Equal(got, []int32{-1, 0, 0, -1, 1, 1, -1}) {
			t.Errorf("the ids are %v", got)
		}
		// New ids replace the old, and outlive a LAS file and down-sampling.
		voxcast(t, "filter row.npz --where x>=0 then cluster --radius 1.5 -o again.las --json"+device).succeeded(t)
		voxcast(t, "downsample again.las --size 5 --origin world --json -o thin.npz"+device).succeeded(t)
		if got := readArchive(t, "thin.npz")["cluster_id"].Data.([]int32); len(got) != 2 || got[0] < 1 || got[1] != 0 {
			t.Errorf("the voxels' ids are %v", got)
		}
	})
	voxcast(t, "cluster row.csv").failed(t, exitUsage, "--radius")
	voxcast(t, "cluster row.csv --radius 0").failed(t, exitUsage, "--radius")
	voxcast(t, "cluster row.csv --radius 1 --min-points 0").failed(t, exitUsage, "--min-points")
	voxcast(t, "batch row.csv --out each --buffer 5 -- cluster --radius 1").failed(t, exitUsage, "whole survey")
	writeText("degrees.csv", "longitude,latitude,z\n-123.07,44.05,120\n-123.071,44.051,125\n")
	voxcast(t, "cluster degrees.csv --radius 1").failed(t, exitFailed, "degrees", "reproject")
}
