package voxel_test

import (
	"context"
	"errors"
	"io/fs"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"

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
	array, want := geom.NewArray(points, len(points)/3, 3), voxelizeOracle(points, 3, o)
	got, err := voxel.VoxelizeHost(t.Context(), device, array, o)
	if err != nil {
		t.Fatal(err)
	}
	sameOutcome(t, *got, want)
	checkReuse(t, got, want, func() (*voxel.Batch, error) { return voxel.VoxelizeHostInto(t.Context(), got, device, array, o) })
}

// checkReuse spoils a batch, and has refill make it right again in the same memory.
func checkReuse(t *testing.T, previous *voxel.Batch, want voxel.Batch, refill func() (*voxel.Batch, error)) {
	t.Helper()
	memory := func(b *voxel.Batch) [4]any {
		return [4]any{unsafe.SliceData(b.Coords), unsafe.SliceData(b.PointIndices), unsafe.SliceData(b.PointRowSplits), unsafe.SliceData(b.BatchSplits)}
	}
	before := memory(previous)
	copy(previous.Coords, slices.Repeat([]int32{-7}, len(previous.Coords)))
	for _, values := range [][]int64{previous.PointIndices, previous.PointRowSplits, previous.BatchSplits} {
		copy(values, slices.Repeat([]int64{-7}, len(values)))
	}
	got := must(refill())
	sameOutcome(t, *got, want)
	if memory(got) != before {
		t.Error("a slice with enough room was replaced")
	}
}

func TestASmallCloudIsOneSubmission(t *testing.T) {
	ctx := gpu.WithTraits(t.Context(), func(traits *gpu.Traits) { traits.Maps = 0 })
	devicetest.Fresh(t) // skips the test without a GPU
	capped := cubeOf(9)
	capped.MaxPoints = new(2)
	for _, o := range []voxel.Options{cubeOf(9), capped} {
		device := closeAtEnd(t, must(engine.Open(ctx, engine.Options{Device: "gpu"}))) // new, so that no slow run has set its pace
		points, submissions := awkwardPoints[float32](rand.New(rand.NewPCG(1, 2)), 1000, o.Min, o.Size, 9), 0
		got := must(voxel.VoxelizeHost(gpu.WithMishaps(ctx, func(_ *gpu.Device, step gpu.Step) gpu.Mishap {
			if step == gpu.Submitting {
				submissions++
			}
			return gpu.NoMishap
		}), device, geom.NewArray(points, 1000, 3), o))
		if sameOutcome(t, *got, voxelizeOracle(points, 3, o)); submissions != 1 {
			t.Errorf("it took %d submissions", submissions)
		}
	}
}

func TestAResultIsReadIntoAPreviousBatch(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		o, batch := cubeOf(9), (*voxel.Batch)(nil)
		for _, n := range []int{100, 3000, 0, 500} {
			points := awkwardPoints[float32](rand.New(rand.NewPCG(1, 2)), n, o.Min, o.Size, 9)
			result := closeAtEnd(t, must(voxel.Voxelize(t.Context(), closeAtEnd(t, must(tensor.From(t.Context(), device, points, n, 3))), o)))
			want := voxelizeOracle(points, 3, o)
			batch = must(result.ReadInto(t.Context(), batch))
			sameOutcome(t, *batch, want)
			checkReuse(t, batch, want, func() (*voxel.Batch, error) { return result.ReadInto(t.Context(), batch) })
		}
	})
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
				if kernel.File == "prim/runs_mark" {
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
				for voxel.WaitingRequests() < frames {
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

func TestACallerWhoGivesUpFailsNoOtherInItsJob(t *testing.T) {
	devicetest.EachGPU(t, func(t *testing.T, device *engine.Device) {
		o := cubeOf(9)
		points := awkwardPoints[float32](rand.New(rand.NewPCG(1, 2)), 3000, o.Min, o.Size, 9)
		var calls sync.WaitGroup
		var got [3]*voxel.Batch
		var errs [3]error
		var gaveUp atomic.Int32 // one more than the caller whose job ran first
		if err := devicetest.GPU(device).Run(t.Context(), func(*gpu.Job) error {
			for i := range got {
				calls.Go(func() {
					ctx, cancel := context.WithCancel(t.Context())
					defer cancel()
					ctx = gpu.WithInterceptor(ctx, func(kernel gpu.Kernel) (gpu.Kernel, fs.FS) {
						if gaveUp.CompareAndSwap(0, int32(i+1)) {
							cancel()
						}
						return kernel, wgsl.Files()
					})
					got[i], errs[i] = voxel.VoxelizeHost(ctx, device, geom.NewArray(points, 3000, 3), o)
				})
			}
			for voxel.WaitingRequests() < len(got) {
				runtime.Gosched()
			}
			return nil
		}); err != nil {
			t.Fatal(err)
		}
		calls.Wait()
		for i, err := range errs {
			if isFirst := int(gaveUp.Load()) == i+1; isFirst != errors.Is(err, context.Canceled) || (!isFirst && err != nil) {
				t.Errorf("caller %d got %v, and caller %d gave up", i, err, gaveUp.Load()-1)
			} else if !isFirst {
				sameOutcome(t, *got[i], voxelizeOracle(points, 3, o))
			}
		}
	})
}

func TestVoxelizeHostInParts(t *testing.T) {
	const n, budget = 60_000, 1 << 20
	devicetest.EachGPU(t, func(t *testing.T, shared *engine.Device) {
		options := engine.Options{Device: shared.Info().ID, Memory: budget, Minimal: strings.HasSuffix(t.Name(), "minimal")}
		device, random := closeAtEnd(t, must(engine.Open(t.Context(), options))), rand.New(rand.NewPCG(3, 4))

		o := cubeOf(40)
		points := awkwardPoints[float32](random, n, o.Min, o.Size, 40)
		checkFromHost(t, device, points, o)
		checkFromHost(t, device, slices.Repeat([]float32{1, 2, 3}, n), o)
		checkFromHost(t, device, slices.Repeat([]float32{-1, 2, 3}, n), o)

		// Items end inside parts, and a long run of them is empty.
		o.RowSplits = slices.Concat([]int64{0, 0, 7}, slices.Repeat([]int64{n / 2}, n), []int64{n - 1, n, n})
		o.MaxPoints, o.MaxVoxels = new(2), new(n/10)
		checkFromHost(t, device, points, o)

		// One voxel is larger than the device, and the caps cut into it and into the parts after it.
		crowded := slices.Concat(points[:3*n/2], slices.Repeat([]float32{1, 2, 3}, n/2))
		for _, limits := range [][2]int{{n / 4, n}, {3, n / 5}, {0, n}, {5, 0}} {
			capped := cubeOf(40)
			capped.MaxPoints, capped.MaxVoxels = &limits[0], &limits[1]
			checkFromHost(t, device, crowded, capped)
		}

		flat := voxel.Options{Size: []float64{0.7}}
		sameOutcome(t, *must(voxel.VoxelizeHost(t.Context(), device, geom.NewArray(points, 3*n/2, 2), flat)),
			*must(voxel.VoxelizeHost(t.Context(), shared, geom.NewArray(points, 3*n/2, 2), flat)))

		wide := cubeOf(1 << 20)
		wide.RowSplits = []int64{0, n / 3, n}
		checkFromHost(t, device, awkwardPoints[float64](random, n, wide.Min, wide.Size, 1<<20), wide)

		// Other data leaves less than the parts were cut for.
		closeAtEnd(t, must(tensor.From(t.Context(), device, make([]float32, budget/4/3), budget/4/3)))
		checkFromHost(t, device, points, cubeOf(40))

		options.Memory = 280 << 10
		cramped := closeAtEnd(t, must(engine.Open(t.Context(), options)))
		if _, err := voxel.VoxelizeHost(t.Context(), cramped, geom.NewArray(points, n, 3), o); !errors.Is(err, engine.ErrTooLarge) {
			t.Errorf("a budget that holds no part gave %v", err)
		}
	})
}
