package cli

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

func writeSheet(name string, height func(x, y float64) float64) {
	var text strings.Builder
	for i := range 900 {
		x, y := float64(i%30), float64(i/30)
		fmt.Fprintln(&text, 500000+x, 4000000+y, 20+height(x, y))
	}
	writeText(name, text.String())
}

func TestAlign(t *testing.T) {
	inFolder(t)
	writeSheet("hills.xyz", func(x, y float64) float64 { return 3 * math.Sin(x/4) * math.Cos(y/5) })
	voxcast(t, "convert hills.xyz --crs EPSG:32610 -o may.las --json").succeeded(t)
	voxcast(t, "transform hills.xyz --translate 0.8,-0.3,0.5 --crs EPSG:32611 -o june.las --json").succeeded(t)
	met := map[string]any{"converged": true, "fitness": 1, "inlier_distance": 0.01}
	eachDevice(t, func(t *testing.T, device string) {
		done := voxcast(t, "align june.las may.las --json -o aligned.las"+device)
		done.printed(t, map[string]any{"converged": true, "fitness": 1, "unit": "metre"})
		if described := voxcast(t, "info aligned.las").stdout; !strings.Contains(described, "32610") {
			t.Errorf("the output is not in the target's system: %s", described)
		}
		writeText("pose.json", done.stdout)
		voxcast(t, "align aligned.las may.las --max-distance 0.01 --json"+device).printed(t, met)
		voxcast(t, "align june.las may.las --init pose.json --max-distance 0.01 --method gicp --json"+device).printed(t, met)
	})
	voxcast(t, "transform june.las --matrix pose.json -o again.las --json").succeeded(t)
	voxcast(t, "align again.las may.las --max-distance 0.01 --json").printed(t, met)
	voxcast(t, "filter june.las --every 2 then align may.las -o half.las --json").succeeded(t)

	voxcast(t, "convert hills.xyz --crs EPSG:2992 -o feet.las --json").succeeded(t)
	voxcast(t, "align feet.las may.las").failed(t, exitFailed, "feet.las", "--scale 0.3048")
	voxcast(t, "align june.las").failed(t, exitUsage, "a source and a target")
	voxcast(t, "align june.las may.las out.las").failed(t, exitUsage, "-o")
	voxcast(t, "align june.las may.las -o pose.json").failed(t, exitUsage, "--json > FILE")
	voxcast(t, "align june.las none.las").failed(t, exitFailed, "none.las")
}

func TestAlignWarnsOfAPoorFit(t *testing.T) {
	inFolder(t)
	writeSheet("floor.xyz", func(_, _ float64) float64 { return 0.5 })
	writeSheet("sky.xyz", func(_, _ float64) float64 { return 900 })
	writeText("floor.obj", "v 499000 3999000 20\nv 502000 3999000 20\nv 499000 4002000 20\nf 1 2 3\n")
	for words, warning := range map[string]string{
		"floor.xyz floor.obj": "free to slide along x and y and to turn about z",
		"floor.xyz sky.xyz":   "do not overlap",
	} {
		done := voxcast(t, "align --json "+words)
		if done.printed(t, map[string]any{"converged": false}); !strings.Contains(done.stdout+done.stderr, warning) {
			t.Errorf("%s does not say %q: %s%s", words, warning, done.stdout, done.stderr)
		}
	}
}
