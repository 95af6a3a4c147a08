package voxel_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/voxel"
)

// latticeOf returns unit cells whose keys take so many bits, and use nearly all values of those.
func latticeOf(keyBits, dims int) (o voxel.Options) {
	for axis := range dims {
		cells := math.Ldexp(1, (keyBits+axis)/dims)
		if axis == dims-1 {
			cells--
		}
		o.Size, o.Min, o.Max = append(o.Size, 1), append(o.Min, 0), append(o.Max, cells)
	}
	return o
}

// spreadOver returns n points, of which about the given share lies outside. Many are in the first and the last cells.
func spreadOver[T float32 | float64](random *rand.Rand, o voxel.Options, n int, outside float64) (points []T) {
	for range n {
		for _, cells := range o.Max {
			points = append(points, T(min(max(1.5*random.Float64()-0.25, 0), 1)*cells))
		}
		if random.Float64() < outside {
			points[len(points)-1] = -1
		}
	}
	return points
}

// The width decides on the passes, on whether dropped points are set aside, and on how the high halves travel.
func TestVoxelizeAtEachWidthOfKey(t *testing.T) {
	devicetest.EachGPU(t, func(t *testing.T, device *engine.Device) {
		random := rand.New(rand.NewPCG(2, 3))
		for _, keyBits := range []int{1, 7, 8, 9, 16, 23, 24, 31, 32, 33, 40, 48, 49, 50, 56, 63} {
			for _, outside := range []float64{0, 0.6, 1} {
				t.Run(fmt.Sprintf("%d bits with %v outside", keyBits, outside), func(t *testing.T) {
					o := latticeOf(keyBits, 3)
					points := spreadOver[float32](random, o, 6000, outside)
					sameOutcome(t, voxelize(t, device, points, 3, o), voxelizeOracle(points, 3, o))
				})
			}
		}
	})
}

// With WebGPU's bindings of 128 MiB, these are the 33 and 22 million points that the manual promises.
func TestMinimalModeHoldsItsStatedPointsWithWideKeys(t *testing.T) {
	const words = devicetest.SegmentBytes / 4
	device, random, o := minimalGPU(t, 64), rand.New(rand.NewPCG(2, 4)), latticeOf(60, 3)
	devicetest.GPU(device).Limits.BindingBytes = devicetest.SegmentBytes
	singles, doubles := spreadOver[float32](random, o, words-1, 0), spreadOver[float64](random, o, words*2/3, 0)
	sameOutcome(t, voxelize(t, device, singles, 3, o), voxelizeOracle(singles, 3, o))
	sameOutcome(t, voxelize(t, device, doubles, 3, o), voxelizeOracle(doubles, 3, o))
}
