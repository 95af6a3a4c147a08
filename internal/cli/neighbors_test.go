package cli

import (
	"context"
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

func TestNeighborsAreRowsOfTheInput(t *testing.T) {
	inFolder(t)
	writeMarked(t, "marked.npz", "class", named("withheld", []bool{false, true, false, false, false}, 5))
	batch := geom.NewCloud([]float32{0, 0, 0, 1, 0, 0, 2, 0, 0})
	batch.RowSplits = []int64{0, 1, 1, 3}
	check(format.Write(t.Context(), "batch.npz", batch))
	writeText("ask.xyz", "0.5 0.5 1.5\n50 50 50\n")
	eachDevice(t, func(t *testing.T, device string) {
		voxcast(t, "neighbors scan.ply --k 16 --json -o out.npz"+device).
			printed(t, map[string]any{"points": 4, "queries": 4, "neighbors": 9, "invalid_points": 1}).noted(t, "scan.ply", "1 point", "not finite")
		requireArrays(t, "out.npz", named("neighbors_index", []int32{0, 3, 1, 1, 3, 0, 3, 1, 0}, 9), named("neighbors_row_splits", []int64{0, 3, 6, 6, 9}, 5),
			named("neighbors_distance", []float64{0, 3.0625, 4, 0, 0.0625, 4, 0, 0.0625, 3.0625}, 9))
		voxcast(t, "neighbors scan.ply --queries ask.xyz --radius 1 --json -o out.npz"+device).printed(t, map[string]any{"queries": 2, "invalid_queries": 0})
		requireArrays(t, "out.npz", named("neighbors_index", []int32{1}, 1), named("neighbors_row_splits", []int64{0, 1, 1}, 3))
		voxcast(t, "neighbors marked.npz --k 2 --radius 1 --json -o out.npz"+device).printed(t, map[string]any{"withheld_points": 1})
		requireArrays(t, "out.npz", named("neighbors_index", []int32{0, 2, 2, 3, 3, 2, 4}, 7), named("neighbors_row_splits", []int64{0, 2, 2, 4, 6, 7}, 6))
		voxcast(t, "neighbors batch.npz --k 2 --json -o out.npz"+device).succeeded(t)
		requireArrays(t, "out.npz", named("neighbors_index", []int32{0, 1, 2, 2, 1}, 5))
	})
	requireSameAsOneByOne(t, " --device cpu", "scan.ply", ".npz", "downsample %s --size 1", "neighbors --k 2")
}

func TestNeighborsDoNotDependOnTheDeviceOrTheCuts(t *testing.T) {
	writeTiles(t)
	writeTile(t, "other.las", 4, 3, 12, 9)
	for _, flags := range []string{"--k 16", "--radius 0.5", "--k 3 --radius 0.3 --queries other.las"} {
		line := "neighbors tiles " + flags + " --json -o "
		voxcast(t, line+"whole.npz --device cpu").succeeded(t)
		eachDevice(t, func(t *testing.T, device string) {
			for _, rows := range []int{1500, 10_000} { // in parts, and in pieces of the whole
				voxcastWith(outofcore.WithMostRows(t.Context(), rows), line+"cut.npz"+device).succeeded(t)
				if textOf("cut.npz") != textOf("whole.npz") {
					t.Errorf("%s differs with room for %d points", flags, rows)
				}
			}
		})
	}
}

func TestNeighborsRefusesARadiusWithOneThatFits(t *testing.T) {
	inFolder(t)
	random, xyz := rand.New(rand.NewPCG(1, 1)), make([]float32, 3*20_000)
	for i := range xyz {
		xyz[i] = random.Float32()
	}
	check(format.Write(t.Context(), "cube.npy", geom.NewCloud(xyz)))
	const line = "neighbors cube.npy --device cpu --host-memory 1GiB --json --radius "
	for _, ctx := range []context.Context{t.Context(), outofcore.WithMostRows(t.Context(), 19_000)} {
		refusal := voxcastWith(ctx, line+"2 -o out.npz")
		refusal.failed(t, exitFailed, "cube.npy", "about 400,000,000 neighbours", "would fit")
		radius := regexp.MustCompile(`a radius of (\S+) would fit`).FindStringSubmatch(refusal.stderr)[1]
		if found := voxcast(t, line+radius).succeeded(t)["neighbors"].(float64); found < 1<<30/12/2 {
			t.Errorf("--radius %s finds only %g", radius, found)
		}
	}
	requireNoFile(t, "out.npz")
}

func TestNeighborsRefusesWhatItCannotAnswer(t *testing.T) {
	inFolder(t)
	for flags, part := range map[string]string{"": "--k K, --radius R", "--k 0": "1 to 256", "--k 257": "1 to 256", "--radius 0": "above 0", "--k 1 then info": "arrays"} {
		refused(t, "neighbors scan.ply "+flags, exitUsage, part)
	}
	refused(t, "neighbors scan.ply --k 1 -o out.ply", exitFailed, ".npz")
	refused(t, "neighbors scan.ply --k 1 --queries absent.laz", exitFailed, "absent.laz")
	writeText("degrees.csv", "longitude,latitude,z\n-122.1,45.1,100\n")
	refused(t, "neighbors degrees.csv --k 1", exitFailed, "degrees")
	refused(t, "batch scan.ply --out out -- neighbors --k 1 --queries absent.laz", exitUsage, "absent.laz")
}
