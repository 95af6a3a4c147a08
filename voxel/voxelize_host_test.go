package voxel_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/devicetest"
	"github.com/voxcast/voxcast/tensor"
	"github.com/voxcast/voxcast/voxel"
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
