package cli

import (
	"bytes"
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/devicetest"
	"github.com/voxcast/voxcast/internal/gpu"
	"github.com/voxcast/voxcast/tensor"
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

func voxcastWith(ctx context.Context, line string) outcome {
	var stdout, stderr bytes.Buffer
	status := run(ctx, strings.Fields(line), &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

func TestCommandsReopenALostDeviceOnce(t *testing.T) {
	inFolder(t)
	requireGPU(t)
	writeText("poses.txt", "1 0 0 0 0 1 0 0 0 0 1 0\n")
	for line, output := range map[string]string{
		"voxelize mesh.ply --size 1":                    "out.npz",
		"downsample scan.ply --size 1":                  "out.ply",
		"grid scan.ply --size 1":                        "out.npz",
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

// Neither "auto" nor a list would put its data on a software GPU, so the station is handed its device.
func TestJobsGoOnAfterASecondLoss(t *testing.T) {
	requireGPU(t)
	for _, c := range []struct{ chosen, opened, end string }{{"auto", "gpu", "cpu"}, {"gpu,cpu", "gpu,cpu", "cpu"}, {"gpu", "gpu", ""}} {
		t.Run(c.chosen, func(t *testing.T) {
			s := newStation(must(engine.Open(t.Context(), engine.Options{Device: c.opened})))
			s.plan.Options.Device = c.chosen
			defer func() { check(s.close()) }()
			var jobs sync.WaitGroup
			var done atomic.Int32
			for range 4 {
				jobs.Go(func() {
					err := s.run(t.Context(), func(dev *engine.Device, _ []string) error {
						for _, member := range dev.Members() {
							if devicetest.GPU(member) != nil {
								devicetest.Lose(member)
							}
							array, err := tensor.From(t.Context(), member, []float32{1}, 1)
							if err != nil {
								return err
							}
							check(array.Close())
						}
						done.Add(1)
						return nil
					})
					if (c.end == "" && !errors.Is(err, engine.ErrDeviceLost)) || (c.end != "" && err != nil) {
						t.Errorf("got %v", err)
					}
				})
			}
			jobs.Wait()
			dev, warnings := s.current()
			if c.end != "" && (dev.Info().ID != c.end || done.Load() != 4 || len(warnings) != 2 || !strings.HasSuffix(warnings[1], "twice; going on with cpu")) {
				t.Errorf("%d jobs are done on %s, with the warnings %q", done.Load(), dev.Info().ID, warnings)
			}
		})
	}
}

func TestAutoGoesOnWhenTheDeviceDoesNotOpenAgain(t *testing.T) {
	dev := devicetest.Fresh(t)
	devicetest.Lose(dev)
	s := newStation(dev)
	s.plan.Options.Device = "auto"
	ctx := losing(t.Context(), 9, 1)
	check(s.run(ctx, func(dev *engine.Device, _ []string) error {
		_, err := tensor.From(ctx, dev, []float32{1}, 1)
		return err
	}))
	if dev, warnings := s.current(); dev.Info().ID != "cpu" || len(warnings) != 1 || !strings.Contains(warnings[0], "did not open again") {
		t.Errorf("it went on with %s, and the warnings %q", dev.Info().ID, warnings)
	}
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
