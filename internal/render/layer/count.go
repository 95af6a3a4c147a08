package layer

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// countTile is how many points a workgroup of wgsl/layer/count_points.wgsl takes.
const countTile = 32 * gpu.Threads

// countPoints returns how many of a block's points are finite, and whether any point has a colour other than black.
func countPoints(ctx context.Context, block *device.Cloud) (finite int, colored bool, err error) {
	switch single := block.Single(); {
	case block.Device.GPU != nil:
		return countGPU(ctx, block)
	case single != nil:
		finite, err = countFinite(ctx, single.Host)
	default:
		finite, err = countFinite(ctx, block.Double().Host)
	}
	if colors := block.Colors(); colors != nil {
		colored = slices.ContainsFunc(colors.Host, func(channel float32) bool { return channel > 0 })
	}
	return finite, colored, err
}

func countFinite[T prim.Float](ctx context.Context, xyz []T) (int, error) {
	var total atomic.Int64
	err := parallel.For(ctx, len(xyz)/3, blockSize, func(_, start, end int) {
		finite := 0
		for rest := xyz[3*start : 3*end]; len(rest) >= 3; rest = rest[3:] {
			if rest[0]*0+rest[1]*0+rest[2]*0 == 0 { // Only NaN and infinity give NaN.
				finite++
			}
		}
		total.Add(int64(finite))
	})
	return int(total.Load()), err
}

func countGPU(ctx context.Context, block *device.Cloud) (finite int, colored bool, err error) {
	var totals [2]uint32
	err = block.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		j.Stage("count")
		arrays := gpu.Arrays{"points": block.Columns[record.Points].Buffer, "colors": j.Alloc(0), "totals": j.Zeros(4 * len(totals))}
		params := []uint32{uint32(block.Len), 0}
		if colors := block.Colors(); colors != nil {
			arrays["colors"], params[1] = colors.Buffer, 1
		}
		j.Launch(countPointsKernel.With("DOUBLE", block.Single() == nil), gpu.Groups(block.Len, countTile), params, arrays)
		return gpu.Download(j, totals[:], arrays["totals"])
	})
	return int(totals[0]), totals[1] != 0, err
}
