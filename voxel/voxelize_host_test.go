package voxel_test

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/tensor"
	"github.com/voxcast/voxcast/voxel"
	"github.com/voxcast/voxcast/wgsl"
)

func checkFromHost[T float32 | float64](t *testing.T, device *engine.Device, points []T, o voxel.Options) {
	t.Helper()
	got, err := voxel.VoxelizeHost(t.Context(), device, geom.NewArray(points, len(points)/3, 3), o)
	if err != nil {
		t.Fatal(err)
	}
	sameOutcome(t, *got, voxelizeOracle(points, 3, o))
}

func cubeOf(cells float64) voxel.Options {
	return voxel.Options{Size: []float64{1, 1, 1}, Min: []float64{0, 0, 0}, Max: []float64{cells, cells, cells}}
}

func TestVoxelizeHostAtOnce(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		o := cubeOf(9)
		checkFromHost(t, device, awkwardPoints[float32](rand.New(rand.NewPCG(1, 2)), 3000, o.Min, o.Size, 9), o)
		checkFromHost(t, device, []float32{}, o)
		for _, points := range []geom.Array{geom.NewArray([]int32{1, 2, 3}, 1, 3), geom.NewArray([]float32{1, 2, 3}, 3), {}} {
			if _, err := voxel.VoxelizeHost(t.Context(), device, points, o); err == nil {
				t.Errorf("%v was accepted", points)
			}
		}
	})
}

func TestFramesThatWaitTogetherShareAJobAndKeepTheirOwnAnswers(t *testing.T) {
	const frames = 24
	devicetest.EachGPU(t, func(t *testing.T, device *engine.Device) {
		for _, maxVoxels := range []*int{nil, new(300)} {
			random := rand.New(rand.NewPCG(5, 6))
			var calls sync.WaitGroup
			var jobs atomic.Int32
			ctx := gpu.WithInterceptor(t.Context(), func(kernel gpu.Kernel) (gpu.Kernel, fs.FS) {
				if kernel.File == "voxel/voxelize_items" {
					jobs.Add(1)
				}
				return kernel, wgsl.Files()
			})
			got, want, errs := make([]*voxel.Batch, frames), make([]voxel.Batch, frames), make([]error, frames)
			// The device stays busy until all of them wait.
			if err := devicetest.GPU(device).Run(t.Context(), func(*gpu.Job) error {
				for i := range frames {
					cells := 3 + random.IntN(30)
					o := voxel.Options{MaxVoxels: maxVoxels, MaxPoints: maxVoxels}
					for range 3 {
						low, size := random.Float64()*100-50, 0.1+random.Float64()
						o.Size, o.Min, o.Max = append(o.Size, size), append(o.Min, low), append(o.Max, low+size*float64(cells))
					}
					points := awkwardPoints[float32](random, i%6*random.IntN(4000), o.Min, o.Size, cells)
					want[i] = voxelizeOracle(points, 3, o)
					calls.Go(func() { got[i], errs[i] = voxel.VoxelizeHost(ctx, device, geom.NewArray(points, len(points)/3, 3), o) })
				}
				for voxel.WaitingFrames() < frames {
					runtime.Gosched()
				}
				return nil
			}); err != nil {
				t.Fatal(err)
			}
			if calls.Wait(); errors.Join(errs...) != nil || jobs.Load() != 1 {
				t.Fatalf("%d jobs ran: %v", jobs.Load(), errors.Join(errs...))
			}
			for i := range frames {
				sameOutcome(t, *got[i], want[i])
			}
		}
	})
}

func TestVoxelizeHostInPieces(t *testing.T) {
	const n, budget = 60_000, 1 << 20
	devicetest.EachGPU(t, func(t *testing.T, shared *engine.Device) {
		options := engine.Options{Device: shared.Info().ID, Memory: budget, Minimal: strings.HasSuffix(t.Name(), "minimal")}
		device, random := closeAtEnd(t, must(engine.Open(t.Context(), options))), rand.New(rand.NewPCG(3, 4))

		o := cubeOf(40)
		points := awkwardPoints[float32](random, n, o.Min, o.Size, 40)
		checkFromHost(t, device, points, o)
		checkFromHost(t, device, slices.Repeat([]float32{1, 2, 3}, n), o)
		checkFromHost(t, device, slices.Repeat([]float32{-1, 2, 3}, n), o)

		// Items end inside pieces, and a long run of them is empty.
		o.RowSplits = slices.Concat([]int64{0, 0, 7}, slices.Repeat([]int64{n / 2}, n), []int64{n - 1, n, n})
		o.MaxPoints, o.MaxVoxels = new(2), new(n/10)
		checkFromHost(t, device, points, o)

		wide := cubeOf(1 << 20)
		wide.RowSplits = []int64{0, n / 3, n}
		checkFromHost(t, device, awkwardPoints[float64](random, n, wide.Min, wide.Size, 1<<20), wide)

		// Other data leaves less than the pieces were cut for.
		closeAtEnd(t, must(tensor.From(t.Context(), device, make([]float32, budget/4/3), budget/4/3)))
		checkFromHost(t, device, points, cubeOf(40))

		options.Memory = 280 << 10
		cramped := closeAtEnd(t, must(engine.Open(t.Context(), options)))
		if _, err := voxel.VoxelizeHost(t.Context(), cramped, geom.NewArray(points, n, 3), o); !errors.Is(err, engine.ErrTooLarge) {
			t.Errorf("a budget that holds no piece gave %v", err)
		}
	})
}
