package cli

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

func TestHeight(t *testing.T) {
	inFolder(t)
	const ground = "x,y,z,classification\n0,0,0,2\n10,0,5,2\n0,10,0,2\n10,10,5,2\n"
	writeText("slope.csv", ground+"4,5,14,5\n")
	eachDevice(t, func(t *testing.T, device string) {
		voxcast(t, "height slope.csv --json -o heights.las"+device).printed(t, map[string]any{"points": 5, "ground_points": 4})
		voxcast(t, "height heights.las --size 2 then filter --where hag>1 --json -o tree.npz"+device).succeeded(t)
		if got := readArchive(t, "tree.npz")["height_above_ground"].Data.([]float32); len(got) != 1 || math.Abs(float64(got[0])-12) > 1e-4 {
			t.Errorf("the tree's height is %v, not 12", got)
		}
	})
	writeText("trees.csv", "x,y,z,classification\n0,0,0,5\n10,0,5,5\n0,10,0,6\n")
	voxcast(t, "ground trees.csv then height -o none.ply").failed(t, exitFailed, "class 2", "changes only points of class 0, 1 or 2")
	voxcast(t, "height scan.ply -o none.ply").failed(t, exitFailed, "class 2", "voxcast ground")
	voxcast(t, "filter slope.csv --where z>10 then height -o none.ply").failed(t, exitFailed, "class 2", "voxcast ground")
	writeText("map.csv", "x,y,z,classification\n500000,4000000,0,2\n")
	voxcast(t, "height map.csv --size 1e-9").failed(t, exitFailed, "larger cells")
	writeText("degrees.csv", "longitude,latitude,z,classification\n-123.07,44.05,120,2\n-123.071,44.051,125,2\n")
	voxcast(t, "height degrees.csv -o none.ply").failed(t, exitFailed, "degrees", "reproject")
}

func TestHeightsOfBufferedTilesAreThoseOfTheWhole(t *testing.T) {
	inFolder(t)
	random := rand.New(rand.NewPCG(1, 2))
	var xyz []float64
	var classes []uint8
	for range 20_000 {
		x, y, class := float64(random.IntN(120*64))/64, float64(random.IntN(80*64))/64, uint8(1+random.IntN(2))
		if math.Abs(x-38) < 6 && math.Abs(y-42) < 7 { // a roof where four tiles meet
			class = 6
		}
		xyz, classes = append(xyz, 5e5+x, 5e6+y, math.Round(64*(3*math.Sin(x/9+y/5)+4*float64(class)))/64), append(classes, class)
	}
	survey := geom.NewCloud(xyz)
	survey.Attributes = []geom.NamedArray{named("classification", classes, len(classes))}
	check(format.Write(t.Context(), "survey.las", survey))
	voxcast(t, "split survey.las --length 40 --out tiles --json").succeeded(t)
	voxcast(t, "height survey.las -o whole.npz --json").succeeded(t)
	voxcast(t, "batch tiles --out out --ext npz --buffer 20 --json -- height").printed(t, map[string]any{"ok": 6})
	if diff := cmp.Diff(rowsIn(t, "whole.npz"), rowsIn(t, "out/*.npz")); diff != "" {
		t.Errorf("(-whole +tiles):\n%s", diff)
	}
}
