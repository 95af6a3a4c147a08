package cli

import (
	"bytes"
	"math"
	"os"
	"testing"

	"github.com/voxcast/voxcast/format"
)

// sweep has one level beam, which meets the cube's walls at 1.75 along x, 1.5 along y, 0.25 against x and 0.5 against y.
const sweep = "cast cube.obj --lidar beams.csv --lidar-columns 4 --eye 0.25,0.5,1 --json"

func TestALidarsArchiveHoldsItsRangeImageAndItsReturns(t *testing.T) {
	withMeshes(t)
	writeText("beams.csv", "Laser id;Elevation;Azimuth\r\n1;0,0;0,0\r\n")
	eachDevice(t, func(t *testing.T, device string) {
		for flags, want := range map[string][]float32{
			"":                        {1.75, 1.5, 0.25, 0.5},
			" --heading 90":           {1.5, 0.25, 0.5, 1.75},
			" --target 0.25,7,1":      {1.5, 0.25, 0.5, 1.75},
			" --up 0,0,-1":            {1.75, 0.5, 0.25, 1.5},
			" --tnear 0.3 --tfar 1.6": {miss, 1.5, miss, 0.5},
		} {
			voxcast(t, sweep+device+" -o out.npz"+flags).succeeded(t)
			requireArrays(t, "out.npz", named("t_hit", want, 1, 4))
		}
		voxcast(t, sweep+device+" -o out.npz --min-range 0.3 --max-range 1.6").printed(t, map[string]any{"rays": 4, "hits": 2})
		requireArrays(t, "out.npz", named("geometry_ids", []uint32{noID, 0, noID, 0}, 1, 4), named("points", []float64{0.25, 2, 1, 0.25, 0, 1}, 2, 3),
			named("ring", []uint16{0, 0}, 2), named("column", []uint32{1, 3}, 2), named("range", []float32{1.5, 0.5}, 2))
		voxcast(t, "info out.npz --json").printed(t, map[string]any{"points": 2})
		voxcast(t, sweep+device+" -o out.npz --query count --max-range 1").succeeded(t)
		requireArrays(t, "out.npz", named("counts", []int32{0, 0, 1, 1}, 1, 4))
	})
}

func TestALidarWritesAnyCloudFormat(t *testing.T) {
	withMeshes(t)
	for _, output := range []string{"out.ply", "out.pcd", "out.las", "out.csv"} {
		voxcast(t, "cast cube.obj --lidar VLP-16 --lidar-columns 10 --json -o "+output).printed(t, map[string]any{"hits": 160, "eye": []int{1, 1, 1}})
		voxcast(t, "convert --json -o back.npz "+output).printed(t, map[string]any{"points": 160})
		arrays := readArchive(t, "back.npz")
		if rings := numbers(arrays["ring"]); rings[0] != 0 || rings[159] != 15 || arrays["range"].Rows() != 160 || arrays["primitive_ids"].Rows() != 160 {
			t.Errorf("%s holds %v", output, arrays)
		}
	}
	voxcast(t, "cast cube.obj --lidar 32 --lidar-columns 2 -o out.npy").noted(t, "cannot hold", "ring")
	if shape := must(format.ReadArray(t.Context(), "out.npy")).Shape; shape[0] != 64 {
		t.Errorf("the points have shape %v", shape)
	}
}

func TestALidarsNoiseFollowsItsSeed(t *testing.T) {
	withMeshes(t)
	run := func(flags string) (ranges []float64, file []byte) {
		voxcast(t, "cast cube.obj --lidar 16 --lidar-columns 200 --json -o out.npz "+flags).succeeded(t)
		return numbers(readArchive(t, "out.npz")["t_hit"]), must(os.ReadFile("out.npz"))
	}
	exact, _ := run("")
	noisy, first := run("--noise 0.01 --seed 7")
	_, again := run("--noise 0.01 --seed 7")
	_, other := run("--noise 0.01 --seed 8")
	var squares float64
	for i := range exact {
		squares += (noisy[i] - exact[i]) * (noisy[i] - exact[i])
	}
	if deviation := math.Sqrt(squares / float64(len(exact))); !(math.Abs(deviation-0.01) < 0.001) || !bytes.Equal(first, again) || bytes.Equal(first, other) {
		t.Errorf("the deviation is %g; the same seed repeats: %v; another does: %v", deviation, bytes.Equal(first, again), bytes.Equal(first, other))
	}
}
