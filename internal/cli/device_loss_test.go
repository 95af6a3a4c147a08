package cli

import (
	"bytes"
	"context"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/voxcast/voxcast/internal/compute/gpu"
)

// losing returns a context under which the first so many devices are lost at their nth submission. The first
// submission is that of opening.
func losing(ctx context.Context, devices, n int) context.Context {
	var mu sync.Mutex
	submissions := map[*gpu.Device]int{}
	return gpu.WithMishaps(ctx, func(d *gpu.Device, step gpu.Step) gpu.Mishap {
		mu.Lock()
		defer mu.Unlock()
		if step == gpu.Submitting {
			if submissions[d]++; submissions[d] == n && len(submissions) <= devices {
				return gpu.Loss
			}
		}
		return gpu.NoMishap
	})
}

func TestCommandsReopenALostDeviceOnce(t *testing.T) {
	inFolder(t)
	requireGPU(t)
	writeText("poses.txt", "1 0 0 0 0 1 0 0 0 0 1 0\n")
	for line, output := range map[string]string{
		"voxelize mesh.ply --size 1":                    "out.npz",
		"downsample scan.ply --size 1":                  "out.ply",
		"grid scan.ply --size 1":                        "out.npz",
		"raster scan.ply --size 1 --fill":               "out.tif",
		"cast mesh.ply --rays rays.npy":                 "out.npz",
		"distance mesh.ply --resolution 2":              "out.npz",
		"render mesh.ply --image 8x8 --mode depth":      "out.png",
		"occupancy scan.ply --poses poses.txt --size 1": "out.npz",
	} {
		t.Run(strings.Fields(line)[0], func(t *testing.T) {
			line += " --json --device gpu -o " + output
			calm := voxcast(t, line)
			calm.succeeded(t)
			want := must(os.ReadFile(output))
			check(os.Remove(output))

			files := len(must(os.ReadDir(".")))
			voxcastWith(losing(t.Context(), 2, 2), line).failed(t, exitFailed, "gpu:", "lost twice", "choose another")
			if now := must(os.ReadDir(".")); len(now) != files {
				t.Errorf("the failure left a file among %v", now)
			}

			again := voxcastWith(losing(t.Context(), 1, 2), line)
			again.succeeded(t)
			if !strings.Contains(again.stderr, "opened again") || strings.Count(again.stderr, "\n") != strings.Count(calm.stderr, "\n")+1 {
				t.Errorf("the warnings are %q; want %q and one of the loss", again.stderr, calm.stderr)
			}
			if !bytes.Equal(must(os.ReadFile(output)), want) {
				t.Error("the output differs from that of an undisturbed run")
			}
		})
	}
}

func TestALossWhileOpeningIsTriedAgain(t *testing.T) {
	inFolder(t)
	requireGPU(t)
	voxcastWith(losing(t.Context(), 1, 1), "voxelize scan.ply --size 1 --json --device gpu").printed(t, map[string]any{"voxels": 2})
}

func TestAFailedAllocationIsOneLineAndNoFile(t *testing.T) {
	inFolder(t)
	requireGPU(t)
	const ofOpening = 3
	allocations := 0
	ctx := gpu.WithMishaps(t.Context(), func(_ *gpu.Device, step gpu.Step) gpu.Mishap {
		if step == gpu.Allocating {
			allocations++
		}
		if allocations > ofOpening {
			return gpu.OutOfMemory
		}
		return gpu.NoMishap
	})
	voxcastWith(ctx, "cast mesh.ply --rays rays.npy --device gpu -o out.npz").failed(t, exitFailed, "ran out", "cpu")
	if _, err := os.Stat("out.npz"); err == nil {
		t.Error("it wrote a file")
	}
}
