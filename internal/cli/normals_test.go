package cli

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

func TestNormals(t *testing.T) {
	inFolder(t)
	writeText("floor.csv", "x,y,z,nx,ny,nz,curvature\n0,0,1,1,0,0,9\n1,0,1,1,0,0,9\n0,1,1,1,0,0,9\n1,1,1,1,0,0,9\n50,0,1,1,0,0,9\n")
	faces := func(t *testing.T, file string, z ...float32) {
		t.Helper()
		voxcast(t, "convert "+file+" -o read.npz --json").succeeded(t)
		var want []float32
		for _, side := range z {
			want = append(want, 0, 0, side)
		}
		if got := readArchive(t, "read.npz")["normals"].Data.([]float32); !slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-6 }) {
			t.Errorf("%s has the normals %v, want %v", file, got, want)
		}
	}
	eachDevice(t, func(t *testing.T, device string) {
		for _, file := range []string{"out.las", "out.ply", "out.pcd"} {
			voxcast(t, "normals floor.csv --radius 2 --json -o "+file+device).printed(t, map[string]any{"points": 5, "zero_normals": 1, "undefined_points": 1, "toward": nil})
			faces(t, file, 1, 1, 1, 1, 0)
		}
		voxcast(t, "normals floor.csv --toward 0,0,-5 --curvature then filter --where curvature<0.001 --json -o down.ply"+device).succeeded(t)
		faces(t, "down.ply", -1, -1, -1, -1, -1)
	})
	for viewpoint, side := range map[string]float32{"0 0 0 1 0 0 0": 1, "0 0 -3 1 0 0 0": -1} {
		writeText("seen.pcd", "VERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH 3\nHEIGHT 1\nVIEWPOINT "+viewpoint+"\nPOINTS 3\nDATA ascii\n0 0 1\n1 0 1\n0 1 1\n")
		voxcast(t, "normals seen.pcd --json -o seen.ply").succeeded(t)
		faces(t, "seen.ply", side, side, side)
	}
	voxcast(t, "normals floor.csv --k 2").failed(t, exitUsage, "--k", "3")
	writeText("degrees.csv", "longitude,latitude,z\n-123.07,44.05,120\n-123.071,44.051,125\n")
	voxcast(t, "normals degrees.csv -o none.ply").failed(t, exitFailed, "degrees", "reproject")
}

func TestNormalsOfBufferedTilesAreThoseOfTheWhole(t *testing.T) {
	inFolder(t)
	random := rand.New(rand.NewPCG(1, 2))
	var xyz []float64
	for range 10_000 {
		x, y := float64(random.IntN(120*1024))/1024, float64(random.IntN(80*1024))/1024
		xyz = append(xyz, 5e5+x, 5e6+y, math.Round(1024*8*math.Sin(x/9+y/7))/1024)
	}
	check(format.Write(t.Context(), "survey.las", geom.NewCloud(xyz)))
	voxcast(t, "split survey.las --length 40 --out tiles --json").succeeded(t)
	voxcast(t, "normals survey.las --radius 5 --device cpu -o whole.npz --json").succeeded(t)
	voxcast(t, "batch tiles --out out --ext npz --buffer 5 --device cpu --json -- normals --radius 5").printed(t, map[string]any{"ok": 6})
	if diff := cmp.Diff(rowsIn(t, "whole.npz"), rowsIn(t, "out/*.npz")); diff != "" {
		t.Errorf("(-whole +tiles):\n%s", diff)
	}
}
