package cli

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

func requireDistances(t *testing.T, path, want string) {
	t.Helper()
	got := readCloud(t, path)
	if names := fmt.Sprint(got.HasColor(), " ", got.Attributes[0].Name, " ", got.Attributes[1].Name); names != "true intensity distance" || fmt.Sprint(got.Attributes[1].Data) != want {
		t.Errorf("%s has %s, with %v; want %s", path, names, got.Attributes[1].Data, want)
	}
}

func TestDistanceToACloud(t *testing.T) {
	inFolder(t)
	writeText("before.xyz", "0.5 0.5 0.5\n2.5 0.5 1.25\n")
	check(format.Write(t.Context(), "block.npy", geom.NewArray([]float32{0.5, 0.5, 0, 2.5, 2.5, 1.25}, 2, 1, 3)))
	want := map[string]any{"points": 4, "scene_points": 2, "invalid_points": 1, "mean": 1.0 / 3, "rms": math.Sqrt(0.625 / 3), "max": 0.75}
	eachDevice(t, func(t *testing.T, device string) {
		voxcast(t, "distance before.xyz --points scan.ply --json -o out.ply"+device).printed(t, want).noted(t, "scan.ply", "not finite")
		requireDistances(t, "out.ply", "[0.75 0 NaN 0.25]")
		voxcast(t, "distance before.xyz --points block.npy --json -o out.npz"+device).printed(t, map[string]any{"shape": []int{2, 1}})
		requireArrays(t, "out.npz", named("distance", []float32{0.5, 2}, 2, 1))
	})
}

func TestDistanceToAMeshWritesThePoints(t *testing.T) {
	withMeshes(t)
	writeMarked(t, "marked.npz", "class", named("withheld", []bool{true, true, true, true, false}, 5))
	want := map[string]any{"points": 4, "invalid_points": 1, "inside": 2, "mean": -0.5 / 3, "rms": 0.5, "max": 0.5}
	eachDevice(t, func(t *testing.T, device string) {
		const line = "distance cube.obj --points scan.ply --query signed --json"
		voxcast(t, line+" -o out.ply"+device).printed(t, want).noted(t, "scan.ply", "1 point", "not finite")
		requireDistances(t, "out.ply", "[0.5 -0.5 NaN -0.5]")
		voxcast(t, line+" -o out.npz"+device).printed(t, want)
		voxcast(t, "distance cube.obj --points marked.npz --json -o out.ply"+device).printed(t, map[string]any{"mean": 7.5, "invalid_points": 0})
	})
}

func TestDistancesDoNotDependOnTheDeviceOrTheCuts(t *testing.T) {
	writeTiles(t)
	writeText("slope.obj", "v 499990 4999990 0\nv 500200 4999990 1\nv 499990 5000200 0.3\nf 1 2 3\n")
	for _, line := range []string{"distance tiles/[0-2].las --points tiles/[3-4].las", "distance slope.obj --query signed --points tiles"} {
		want := voxcast(t, line+" --json -o whole.las --device cpu").succeeded(t)
		eachDevice(t, func(t *testing.T, device string) {
			voxcastWith(outofcore.WithMostRows(t.Context(), 1000), line+" --json -o cut.las"+device).
				printed(t, map[string]any{"points": want["points"], "mean": want["mean"], "rms": want["rms"], "max": want["max"]})
			if textOf("cut.las") != textOf("whole.las") {
				t.Errorf("%s differs when it is cut", line)
			}
		})
	}
}

func TestDistanceInChainsAndBatches(t *testing.T) {
	writeTiles(t)
	const cpu, measure = " --device cpu --json", "distance tiles/0.las --points tiles/3.las"
	for _, line := range []string{
		measure + " -o alone.las",
		"convert tiles/0.las then distance --points tiles/3.las -o scene.las",
		"convert tiles/3.las then distance tiles/0.las -o points.las",
		"batch tiles/3.las --out out --ext las" + cpu + " -- distance tiles/0.las",
		measure + " then filter --where distance>2 -o far.las",
		"filter alone.las --where distance>2 -o far-alone.las",
		measure + " then raster --of distance --size 1 -o change.tif",
	} {
		if !strings.HasPrefix(line, "batch") {
			line += cpu
		}
		voxcast(t, line).succeeded(t)
	}
	for path, like := range map[string]string{"scene.las": "alone.las", "points.las": "alone.las", "out/3.las": "alone.las", "far.las": "far-alone.las"} {
		if got := rowsIn(t, path); len(got) == 0 || !slices.Equal(got, rowsIn(t, like)) {
			t.Errorf("%s differs from %s", path, like)
		}
	}
}

func TestDistanceSaysWhatACloudCannotAnswer(t *testing.T) {
	writeTiles(t)
	for _, query := range []string{"signed", "closest", "occupancy"} {
		refused(t, "distance tiles --points scan.ply --query "+query, exitFailed, "0.las is a cloud", "--query "+query+" needs a mesh")
	}
	refused(t, "distance mesh.ply scan.ply --points scan.ply", exitFailed, "scan.ply is a cloud", "meshes too")
	refused(t, "distance tiles --points scan.ply -o out.npy", exitFailed, ".npz")
	voxcast(t, "convert mesh.ply --crs EPSG:32611 --json -o zone11.las").succeeded(t)
	refused(t, "distance tiles --points zone11.las", exitFailed, "zone11.las", "32611")
	writeText("degrees.csv", "longitude,latitude,z\n-122.1,45.1,100\n")
	refused(t, "distance degrees.csv --points degrees.csv", exitFailed, "degrees")
	voxcast(t, "distance tiles/0.las --points tiles/5.las --json").noted(t, "0.las", "5.las", "far apart")
	if got := voxcast(t, "distance tiles/0.las --points tiles/1.las --json"); got.stderr != "" {
		t.Errorf("tiles that meet gave %+v", got)
	}
}
