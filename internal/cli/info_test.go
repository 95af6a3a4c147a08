package cli

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

func TestInfo(t *testing.T) {
	inFolder(t)
	voxcast(t, "info scan.ply --json").printed(t, map[string]any{
		"points": 4, "finite_points": 3, "triangles": 0, "has_color": true, "attributes": []string{"intensity"},
		"min": []float64{0.5, 0.5, 0.5}, "max": []float64{2.5, 0.5, 0.5}, "precision": "float32",
	})
	voxcast(t, "info mesh.ply --json").printed(t, map[string]any{"points": 4, "triangles": 2, "has_color": false, "max": []int{2, 2, 0}})

	check(format.Write(t.Context(), "wide.npy", geom.NewArray([]float64{1, 2, 3, -4, 0, 0, 0, 9}, 2, 4)))
	voxcast(t, "info wide.npy --json").printed(t, map[string]any{"min": []int{0, 0, 0, -4}, "max": []int{1, 2, 3, 9}})
	check(format.Write(t.Context(), "none.npy", geom.NewArray([]float64{}, 0, 3)))
	voxcast(t, "info none.npy --json").printed(t, map[string]any{"points": 0, "min": nil, "attributes": []string{}})

	if got := voxcast(t, "info scan.ply"); !strings.Contains(got.stdout, "2.5,0.5,0.5") || !strings.Contains(got.stdout, "colour, intensity") {
		t.Errorf("the summary is %+v", got)
	}
}

func TestInfoCountsAcrossThePiecesOfARealScan(t *testing.T) {
	voxcast(t, "info --json", sharedtest.Path(t, "data/pcd/table_scene_mug_stereo_textured.pcd")).
		printed(t, map[string]any{"points": 307200, "finite_points": 209280, "has_color": true})
}

func TestInfoFindsTheBoundsOfRecordsInAnyBlock(t *testing.T) {
	inFolder(t)
	random := rand.New(rand.NewPCG(5, 5))
	for _, rows := range []int{1, 2, 3, 30_001} {
		xyz := make([]float64, 3*rows)
		for i := range xyz {
			xyz[i] = float64(random.IntN(1<<24)-1<<23) / 64
		}
		cloud := geom.NewCloud(xyz)
		box, _ := cloud.Bounds()
		cloud.Georeference = &geom.Georeference{Scale: geom.Vec3{1. / 64, 1. / 128, 1. / 64}, Offset: geom.Vec3{0, 8, -16}}
		for _, path := range []string{"a.las", "a.ply", "a.npz"} {
			check(format.Write(t.Context(), path, cloud))
			voxcast(t, "info --json", path).printed(t, map[string]any{"points": rows, "finite_points": rows, "min": box.Min, "max": box.Max})
		}
	}
}

func TestInfoDescribesADelivery(t *testing.T) {
	inFolder(t)
	const side = 128
	for _, extension := range []string{".las", ".laz", ".ply", ".npz"} {
		var paths []string
		for tile, corner := range [][2]int{{0, 0}, {side, 0}, {0, side}} {
			var xyz, times []float64
			var classes, returns []uint8
			for i := range side * side {
				xyz, times = append(xyz, float64(corner[0]+i%side)/2, float64(corner[1]+i/side)/2, 0), append(times, float64(tile*i))
				classes, returns = append(classes, []uint8{2, 2, 2, 6}[i%4]), append(returns, uint8(1+tile/2))
			}
			cloud := geom.NewCloud(xyz)
			cloud.Attributes = []geom.NamedArray{
				{Name: "classification", Array: geom.NewArray(classes, len(classes))},
				{Name: "return_number", Array: geom.NewArray(returns, len(returns))},
				{Name: "gps_time", Array: geom.NewArray(times, len(times))},
			}
			paths = append(paths, fmt.Sprint("tile", tile, extension))
			check(format.Write(t.Context(), paths[tile], cloud))
		}
		got := voxcast(t, "info --json", paths...).printed(t, map[string]any{
			"crs": nil, "unit": nil, "classes": map[string]int{"2": 36864, "6": 12288}, "returns": map[string]int{"1": 32768, "2": 16384},
		}).succeeded(t)
		if ranges := got["ranges"].(map[string]any); fmt.Sprint(ranges["gps_time"], ranges["classification"]) != "[0 32766] [2 6]" {
			t.Errorf("%s: the ranges are %v", extension, ranges)
		}
		if density := got["density"].(float64); density < 4 || density > 4.1 {
			t.Errorf("%s: the density is %g, want 4", extension, density)
		}
		words := voxcast(t, "info --crs EPSG:2992", paths...).stdout
		for _, want := range []string{"6 Building", "25.0%", "(EPSG:2992)", "to a square foot", "0 to 32766"} {
			if !strings.Contains(words, want) {
				t.Errorf("%s: the summary lacks %q:\n%s", extension, want, words)
			}
		}
	}
}

func TestCRSNamesTheSystemAndMovesNothing(t *testing.T) {
	inFolder(t)
	check(format.Write(t.Context(), "bare.las", geom.NewCloud([]float64{1, 2, 3, 4, 5, 6})))
	check(os.WriteFile("oregon.wkt", []byte("\ufeff"+crs.TextOfCode(2992)+"\r\n"), 0o600))
	want := map[string]any{"crs": "EPSG:2992", "unit": "foot", "min": []int{1, 2, 3}, "max": []int{4, 5, 6}}
	for line, output := range map[string]string{
		"convert bare.las --crs epsg:2992 -o a.las":                            "a.las",
		"filter bare.las --every 1 then convert --crs oregon.wkt -o b.laz":     "b.laz",
		"batch bare.las --crs EPSG:2992 --out named --ext las -- convert":      "named/bare.las",
		"downsample bare.las --size 0.5 --crs EPSG:2992 --device cpu -o c.npz": "c.npz",
	} {
		if got := voxcast(t, line); got.status != 0 {
			t.Fatalf("%s: %+v", line, got)
		}
		voxcast(t, "info --json", output).printed(t, want)
	}
	voxcast(t, "info a.las bare.las --crs EPSG:2992 --json").printed(t, want)
	voxcast(t, "info a.las --crs EPSG:32610").failed(t, exitFailed, "a.las", "2992", "32610", "reproject")

	voxcast(t, "batch bare.las --out named --ext las -- convert --crs EPSG:32610")
	voxcast(t, "info named/bare.las --json").printed(t, map[string]any{"crs": "EPSG:32610"})

	voxcast(t, "convert bare.las --crs EPSG:2992+6360 --json -o both.laz").succeeded(t)
	voxcast(t, "info both.laz --json").printed(t, map[string]any{"crs": "EPSG:2992", "height_crs": "EPSG:6360", "height_unit": "US survey foot"})
	writeText("map.xyz", "500000 4000000 0\n")
	voxcast(t, "info map.xyz --crs EPSG:4326 --json").noted(t, "map.xyz", "converts nothing")

	check(os.WriteFile("cut.wkt", []byte(`PROJCS["half`), 0o600))
	for word, cause := range map[string]string{"EPSG:99": "not a known", "EPSG:2992+2992": "not a known", "EPSG:2992+": "not a known", "2992": "such as EPSG:2992", "EPSG:5703": "x and y", "cut.wkt": "not a complete"} {
		voxcast(t, "info bare.las --crs", word).failed(t, exitUsage, "--crs", cause)
	}
}
