package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// writeSlab writes a point in the middle of each unit cell, for 4 rows and the columns from west up to east.
func writeSlab(path string, west, east int, height float64) {
	text := "x,y,z\n"
	for i := range 4 * (east - west) {
		text += fmt.Sprintf("%d.5,%d.5,%g\n", 1000+west+i/4, 2000+i%4, height)
	}
	writeText(path, text)
}

func writeSlabs(t *testing.T) {
	t.Helper()
	inFolder(t)
	check(os.Mkdir("may", 0o700))
	writeSlab("may/a.csv", 0, 3, 1)
	writeSlab("may/b.csv", 3, 6, 1)
	writeSlab("june.csv", 4, 8, 3.5)
}

func TestVolume(t *testing.T) {
	writeSlabs(t)
	writeText("site.geojson", `{"type":"Polygon","coordinates":[[[1006.5,2000],[1009,2000],[1009,2002],[1006.5,2002]]]}`)
	eachDevice(t, func(t *testing.T, device string) {
		for _, base := range []string{"may", "may/*.csv"} {
			voxcast(t, "volume june.csv --size 1 --json -o change.npz --base "+base+device).printed(t, map[string]any{"above": 20, "below": 0, "area": 8, "missing_area": 24})
		}
		requireArrays(t, "change.npz", named("raster", []float32{2.5, 2.5, 2.5, 2.5, 2.5, 2.5, 2.5, 2.5}, 4, 2), named("origin", []float64{1004, 2004}, 2))
		voxcast(t, "filter may --where x>1002 then volume --base june.csv --size 1 --stat max --json"+device).succeeded(t)
	})
	voxcast(t, "volume june.csv --base 4 --size 1 --polygon site.geojson --json").printed(t, map[string]any{"above": 0, "below": 1.5, "area": 3, "missing_area": 2}).noted(t, "40% of the polygon")
	const summary = "72 cubic feet above the level -1 and 0 cubic feet below it, over 16 square feet; from all points"
	if o := voxcast(t, "volume june.csv --base -1 --size 1 --crs EPSG:2992"); !strings.Contains(o.stdout+o.stderr, summary) {
		t.Errorf("got %+v, want %q", o, summary)
	}
}

func TestVolumeInABatchFollowsItsBase(t *testing.T) {
	writeSlabs(t)
	const line = "batch june.csv --out out --json -- volume --base may --size 1"
	voxcast(t, line).printed(t, map[string]any{"ok": 1})
	must(os.Stat("out/june.tif"))
	voxcast(t, line).printed(t, map[string]any{"ok": 0})
	writeSlab("may/c.csv", 6, 8, 1)
	voxcast(t, line).printed(t, map[string]any{"ok": 1})
	voxcast(t, "batch may --out tiles --buffer 5 -- volume --base 0 --size 1").failed(t, exitUsage, "as one input")
}

func TestVolumeRefusals(t *testing.T) {
	writeSlabs(t)
	writeText("degrees.csv", "longitude,latitude,height\n7.001,46.001,500\n7.002,46.001,500\n7.001,46.002,510\n")
	const start = "volume june.csv --size 1 -o out.tif "
	for cause, ring := range map[string]string{
		"at least 3 vertices": "[1004,2000],[1006,2000],[1004,2000]",
		"crosses itself":      "[1004,2000],[1006,2002],[1006,2000],[1004,2002],[1004,2000]",
		"in degrees":          "[7,46],[8,46],[8,47],[7,46]",
		"misses the data":     "[2000,1004],[2000,1006],[2002,1006],[2000,1004]",
	} {
		writeText("site.geojson", `{"type":"Polygon","coordinates":[[`+ring+`]]}`)
		voxcast(t, start+"--base 0 --polygon site.geojson").failed(t, exitFailed, cause)
	}
	voxcast(t, start+"--base may/a.csv").failed(t, exitFailed, "do not overlap")
	voxcast(t, start+"--base 1,5").failed(t, exitFailed, "neither a number nor a file")
	voxcast(t, start+"--base degrees.csv").failed(t, exitFailed, "degrees.csv", "reproject")
	voxcast(t, "volume degrees.csv --base 0 --size 1").failed(t, exitFailed, "degrees.csv", "reproject")
	voxcast(t, start).failed(t, exitUsage, "--base")
	voxcast(t, "convert may --crs EPSG:32610 -o may/utm.npz --json").succeeded(t)
	voxcast(t, "convert june.csv --crs EPSG:32611 -o june.npz --json").succeeded(t)
	voxcast(t, "volume june.npz --base may/utm.npz --size 1 -o out.tif").failed(t, exitFailed, "32610", "32611", "reproject")
	voxcast(t, "volume june.csv --base may --size 1 -o may/utm.npz").failed(t, exitUsage, "would overwrite")
	if _, err := os.Stat("out.tif"); err == nil {
		t.Error("a refused job wrote its output")
	}
}
