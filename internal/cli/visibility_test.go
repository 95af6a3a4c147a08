package cli

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

// writeYard writes 45 by 9 points of ground, and 17 by 9 of a wall that hides 16 of those rows from 0,0,4.
func writeYard() {
	var text strings.Builder
	for y := -8; y <= 8; y++ {
		for i := 0; i < 45 && y*y <= 16; i++ {
			fmt.Fprintln(&text, 2+float64(i)/4, float64(y)/4, 0)
		}
		for z := range 9 {
			fmt.Fprintln(&text, 4.0625, float64(y)/4, float64(z)/4)
		}
	}
	writeText("yard.xyz", text.String())
}

func TestVisibility(t *testing.T) {
	inFolder(t)
	writeYard()
	const points, hidden = 45*9 + 17*9, 16 * 9
	eachDevice(t, func(t *testing.T, device string) {
		voxcast(t, "visibility yard.xyz --eye 0,0,4 --eye 4.0625,0,100 --size 0.3 --json -o seen.las"+device).printed(t, map[string]any{
			"points": points, "visible_points": points, "voxel_size": 0.3,
		})
		voxcast(t, "visibility seen.las --eye 0,0,4 --json -o again.npz"+device).printed(t, map[string]any{
			"visible_points": points - hidden, "eyes": []any{map[string]any{"eye": []int{0, 0, 4}, "visible_points": points - hidden}},
		})
		if got := readArchive(t, "again.npz")["visible"].Data.([]uint16); slices.Max(got) != 1 {
			t.Errorf("the old counts are left: %v", got)
		}
		voxcast(t, "visibility yard.xyz --eye 0,0,4 then filter --where visible==0 --json -o hidden.ply"+device).succeeded(t)
		if got := readCloud(t, "hidden.ply").Len(); got != hidden {
			t.Errorf("%d points are hidden, not %d", got, hidden)
		}
	})
	voxcast(t, "visibility yard.xyz --eye 9,0,-1.5 --json").noted(t, "under the ground", "1.50 below")
	voxcast(t, "visibility yard.xyz --eye 500000,4000000,2 --json").noted(t, "far outside")
	voxcast(t, "visibility yard.xyz").failed(t, exitUsage, "--eye")
	voxcast(t, "visibility yard.xyz --eye 0,0,4 --size 1e-7").failed(t, exitFailed, "use a size of at least")
	voxcast(t, "batch yard.xyz --out each --buffer 5 -- visibility --eye 0,0,4").failed(t, exitUsage, "whole survey")
	writeText("degrees.csv", "longitude,latitude,z\n-123.07,44.05,120\n-123.071,44.051,125\n")
	voxcast(t, "visibility degrees.csv --eye=-123.07,44.05,130").failed(t, exitFailed, "degrees", "reproject")
}

func TestVisibilityNamesASizeThatFits(t *testing.T) {
	inFolder(t)
	var xyz []float32
	for i := range 300 * 300 {
		xyz = append(xyz, float32(i/300), float32(i%300), 0)
	}
	check(format.Write(t.Context(), "plain.ply", geom.NewCloud(xyz)))
	requireGPU(t)
	const command = "visibility plain.ply --eye 0,0,2 --device gpu --memory 16MiB --json --size "
	refused := voxcast(t, command+"0.4")
	refused.failed(t, exitFailed, "use a size of at least")
	voxcast(t, command+regexp.MustCompile(`at least ([\d.]+)`).FindStringSubmatch(refused.stderr)[1]).printed(t, map[string]any{"visible_points": 300 * 300})
}
