package cli

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/landtest"
)

func TestGround(t *testing.T) {
	inFolder(t)
	town := landtest.Town(80, 1).Scan()
	check(format.Write(t.Context(), "town.las", town.Cloud))
	ground := town.Score(make([]uint8, len(town.IsGround))).Lost
	eachDevice(t, func(t *testing.T, device string) {
		voxcast(t, "ground town.las --json -o classes.npz"+device).printed(t, map[string]any{"points": 6400, "ground_points": ground, "unchanged_points": 0, "cell_size": 1})
		if score := town.Score(readArchive(t, "classes.npz")["classification"].Data.([]uint8)); score.Lost+score.Admitted > 0 {
			t.Errorf("the classes have the score %+v", score)
		}
	})
	voxcast(t, "ground town.las --crs EPSG:2992 --json").printed(t, map[string]any{"cell_size": 3.280839895013123})
	voxcast(t, "ground town.las --size 2 --building 50 --slope 0.2 --threshold 100 --json").printed(t, map[string]any{"cell_size": 2})
	voxcast(t, "ground town.las then height then raster --of height_above_ground --size 2 --json -o canopy.tif").succeeded(t)

	voxcast(t, "ground town.las --building 5000 -o none.las").failed(t, exitFailed, "largest building", "at most 4096")
	voxcast(t, "ground town.las --slope 15 -o none.las").failed(t, exitUsage, "rise over run", "for 15 degrees, give 0.27")
	writeText("degrees.csv", "longitude,latitude,z\n-123.07,44.05,120\n-123.071,44.051,125\n")
	voxcast(t, "ground degrees.csv -o none.las").failed(t, exitFailed, "degrees", "reproject")
	if run := voxcast(t, "ground town.las --size 0.1"); !strings.Contains(run.stderr, "too far apart") {
		t.Errorf("small cells give %+v", run)
	}
	writeText("tiny.csv", "x,y,z,classification\n0,0,0,0\n1,1,0,9\n")
	if run := voxcast(t, "ground tiny.csv"); !strings.Contains(run.stderr, "only a few cells") || !strings.Contains(run.stdout, "1 point withheld or of other classes") {
		t.Errorf("a tiny cloud gives %+v", run)
	}
}

func TestGroundOfBufferedTilesIsThatOfTheWhole(t *testing.T) {
	inFolder(t)
	check(format.Write(t.Context(), "town.las", landtest.Town(200, 1).Scan().Cloud))
	voxcast(t, "split town.las --length 70 --out tiles --json").succeeded(t)
	voxcast(t, "ground town.las -o whole.npz --json").succeeded(t)
	voxcast(t, "batch tiles --out narrow --ext npz --buffer 5 -- ground").noted(t, "30 to 50 metres will do")
	if run := voxcast(t, "batch tiles --out out --ext npz --buffer 30 -- ground"); strings.Contains(run.stderr, "will do") || !strings.Contains(run.stderr, "only at steep hilltops") {
		t.Errorf("the batch gives %+v", run)
	}
	classesIn := func(pattern string) map[geom.Vec3]uint8 {
		classes := map[geom.Vec3]uint8{}
		for _, path := range must(filepath.Glob(pattern)) {
			archive := readArchive(t, path)
			for i, class := range archive["classification"].Data.([]uint8) {
				classes[(&geom.Cloud{Points: archive["points"]}).Point(i)] = class
			}
		}
		return classes
	}
	if whole, tiles := classesIn("whole.npz"), classesIn("out/*.npz"); len(whole) != 40_000 || !maps.Equal(whole, tiles) {
		t.Errorf("the classes of %d points in tiles are not those of %d in the whole", len(tiles), len(whole))
	}
}

func TestGroundAndHeightSuitTheirCellsToASparseSurvey(t *testing.T) {
	inFolder(t)
	const side, spacing, treeHeight = 150, 30, 40
	var xyz []float64
	for i := range side * side {
		x, y, z := float64(i%side*spacing), float64(i/side*spacing), 0.
		if i%side%10 == 5 && i/side%10 == 5 {
			z = treeHeight
		}
		xyz = append(xyz, x, y, z+0.01*x)
	}
	check(format.Write(t.Context(), "sparse.las", geom.NewCloud(xyz)))
	voxcast(t, "ground sparse.las --json -o classes.las").printed(t, map[string]any{"cell_size": 8, "ground_points": side*side - side*side/100})
	voxcast(t, "height classes.las then filter --where height_above_ground>39.9&&height_above_ground<40.1 --json -o trees.npz").succeeded(t)
	if trees := len(readArchive(t, "trees.npz")["height_above_ground"].Data.([]float32)); trees != side*side/100 {
		t.Errorf("%d trees have their height", trees)
	}
	for _, command := range []string{"ground", "height"} {
		voxcast(t, command+" classes.las --size 0.001 -o none.las").failed(t, exitFailed, "over 1,000 for each point", "spacing")
	}
}
