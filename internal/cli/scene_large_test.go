package cli

import (
	"bytes"
	"context"
	"math"
	"os"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

func writeWaves(t *testing.T, path string) {
	const side = 200
	var xyz, heights []float32
	for i := range side * side {
		x, y := float64(i%side)/10, float64(i/side)/10
		xyz, heights = append(xyz, float32(x), float32(y), float32(math.Sin(x)*math.Cos(y))), append(heights, float32(x*y))
	}
	cloud := geom.NewCloud(xyz)
	cloud.Attributes = []geom.NamedArray{named("intensity", heights, len(heights))}
	check(format.Write(t.Context(), path, cloud))
}

func TestCloudsThatStayInTheirFilesGiveTheSameOutput(t *testing.T) {
	inFolder(t)
	writeWaves(t, "waves.ply")
	for output, line := range map[string]string{
		"out.png": "render waves.ply waves.ply --color intensity --image 64x48",
		"out.npz": "cast waves.ply waves.ply --size 0.3 --projection orthographic --image 64x48",
	} {
		var outputs [][]byte
		for _, ctx := range []context.Context{t.Context(), streaming(t.Context())} {
			voxcastWith(ctx, line+" --device cpu --json -o "+output).printed(t, map[string]any{"points": 80000.0})
			outputs = append(outputs, must(os.ReadFile(output)))
		}
		if !bytes.Equal(outputs[0], outputs[1]) {
			t.Errorf("%s: the outputs differ", line)
		}
	}
}

func TestRenderCoarsensItsOwnSizeButNotTheUsers(t *testing.T) {
	requireGPU(t)
	inFolder(t)
	writeWaves(t, "waves.ply")
	const line = "render waves.ply --device gpu --memory 2MiB --mode depth --image 64x48 -o out.png"
	voxcast(t, line).noted(t, "do not fit in memory")
	voxcast(t, line+" --size 0.05").failed(t, 1, "waves.ply", "use a size of at least")
}
