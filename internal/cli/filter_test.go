package cli

import (
	"bytes"
	"encoding/binary"
	"os"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

func TestFilter(t *testing.T) {
	inFolder(t)
	writeText("west.geojson", `{"type":"Polygon","coordinates":[[[0,0],[2,0],[2,2],[0,2]]]}`)
	writeText("far.geojson", `{"type":"Polygon","coordinates":[[[10,50],[11,50],[11,51]]]}`)
	eachDevice(t, func(t *testing.T, device string) {
		voxcast(t, "filter scan.ply --where intensity>2 --polygon west.geojson --min 0,0,0 --max 3,3,3 --json -o kept.npz"+device).
			printed(t, map[string]any{"points": 4, "kept_points": 1})
		requireArrays(t, "kept.npz", named("points", []float32{0.75, 0.5, 0.5}, 1, 3), named("intensity", []float32{4}, 1))
	})
	voxcast(t, "filter scan.ply --every 3 --json").printed(t, map[string]any{"kept_points": 2})
	voxcast(t, "filter scan.ply --polygon far.geojson --json -o none.ply").printed(t, map[string]any{"kept_points": 0}).noted(t, "degrees")
	writeText("map.csv", "x,y,z\n500000,4000000,0\n500010,4000010,1\n")
	voxcast(t, "convert map.csv -o map.copc.laz --json").succeeded(t)
	for _, name := range []string{"map.csv", "map.copc.laz"} {
		voxcast(t, "filter "+name+" --polygon far.geojson -o empty.las").failed(t, exitFailed, "degrees", "map coordinates")
	}
	if _, err := os.Stat("empty.las"); err == nil {
		t.Error("a refused filter has written its output")
	}
	voxcast(t, "filter scan.ply").failed(t, exitUsage, "--where", "--every")
	voxcast(t, "filter scan.ply --where=").failed(t, exitUsage, "--where is empty")
	voxcast(t, "filter scan.ply --min 0,0,0").failed(t, exitUsage, "--max")
	voxcast(t, "filter missing.ply --where z=1").failed(t, exitUsage, "character 2", "==")
	voxcast(t, "downsample scan.ply --size 1 then filter --where class==2").failed(t, exitUsage, "step 2", "x, y, z, red, green, blue, intensity")
	writeText("crossed.geojson", `{"type":"Polygon","coordinates":[[[0,0],[2,2],[2,0],[0,2],[0,0]]]}`)
	voxcast(t, "filter scan.ply --polygon crossed.geojson").failed(t, exitFailed, "crossed.geojson: polygon 1 crosses itself near 1,1")
	voxcast(t, "filter scan.ply --polygon scan.ply").failed(t, exitFailed, "scan.ply", "GeoJSON")
}

// lasRecords returns the points of a LAS file that has nothing after them.
func lasRecords(path string) [][]byte {
	content := must(os.ReadFile(path))
	return slices.Collect(slices.Chunk(content[binary.LittleEndian.Uint32(content[96:]):], int(binary.LittleEndian.Uint16(content[105:]))))
}

func TestFilterKeepsTheRecordsOfALASFile(t *testing.T) {
	survey := sharedtest.Path(t, "data/las/autzen-utm.las")
	inFolder(t)
	want := slices.DeleteFunc(lasRecords(survey), func(r []byte) bool { return binary.LittleEndian.Uint16(r[12:]) <= 100 })
	eachDevice(t, func(t *testing.T, device string) {
		voxcast(t, "filter --where Intensity>100 --json -o kept.las"+device, survey).printed(t, map[string]any{"kept_points": len(want), "lost": []string{}})
		if !slices.EqualFunc(lasRecords("kept.las"), want, bytes.Equal) {
			t.Error("the records differ")
		}
	})
}
