package cells

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

const (
	rangeBits = 8
	// MaxLimits cut keys into as many ranges as one pass of the sort tells apart, beside the void key.
	MaxLimits = 1<<rangeBits - 2
)

// Keys returns the key of each point of a cloud on the host, without those that lie in no cell.
func Keys(ctx context.Context, l Lattice, cloud *geom.Cloud) (keys []uint64, err error) {
	if single, ok := cloud.Points.Data.([]float32); ok {
		keys, err = keysCPU[uint64](ctx, l, single)
	} else {
		keys, err = keysCPU[uint64](ctx, l, cloud.Points.Data.([]float64))
	}
	return slices.DeleteFunc(keys, func(key uint64) bool { return key == math.MaxUint64 }), err
}

// Partition lists a cloud's points by the range of their keys, and then by row. Each of the ascending limits starts a
// range after the first. Points that lie in no cell are left out. Counts holds the number of points in each range.
func Partition(ctx context.Context, l Lattice, cloud *device.Cloud, limits []uint64) (order *device.Array[uint32], counts []int, err error) {
	if single := cloud.Single(); single != nil {
		return partition(ctx, l, single, limits)
	}
	return partition(ctx, l, cloud.Double(), limits)
}

func partition[T prim.Float](ctx context.Context, l Lattice, points *device.Array[T], limits []uint64) (order *device.Array[uint32], counts []int, err error) {
	var starts, ranges []uint32
	if points.Device.GPU == nil {
		order, starts, ranges, err = partitionCPU(ctx, l, points, limits)
	} else {
		order, starts, ranges, err = partitionGPU(ctx, l, points, limits)
	}
	if err != nil {
		return nil, nil, err
	}
	counts = make([]int, len(limits)+1)
	for run, number := range ranges {
		counts[number] = int(starts[run+1] - starts[run])
	}
	return order, counts, nil
}

// partitionCPU returns where each range that has points starts in order, then their end, and the ranges' numbers.
func partitionCPU[T prim.Float](ctx context.Context, l Lattice, points *device.Array[T], limits []uint64) (_ *device.Array[uint32], starts, ranges []uint32, err error) {
	keys, err := keysCPU[uint64](ctx, l, points.Host)
	if err != nil {
		return nil, nil, nil, err
	}
	numbers := make([]uint32, len(keys))
	if err := parallel.For(ctx, len(keys), blockSize, func(_, start, end int) {
		for i, key := range keys[start:end] {
			if numbers[start+i] = rangeOf(key, limits); key == math.MaxUint64 {
				numbers[start+i] = math.MaxUint32
			}
		}
	}); err != nil {
		return nil, nil, nil, err
	}
	numbers, order, err := prim.SortCPU(ctx, numbers, rangeBits)
	if err == nil {
		starts, err = prim.FindRunsCPU(ctx, numbers, 0)
	}
	if err != nil {
		return nil, nil, nil, err
	}
	for _, start := range starts[:len(starts)-1] {
		ranges = append(ranges, numbers[start])
	}
	return device.OnCPU(points.Device, order[:starts[len(ranges)]]), starts, ranges, nil
}

// rangeOf searches without a branch, since keys in random order would mislead every one.
func rangeOf(key uint64, limits []uint64) uint32 {
	if len(limits) == 0 {
		return 0
	}
	first := uint64(0)
	for left := uint64(len(limits)); left > 1; left -= left / 2 {
		_, below := bits.Sub64(key, limits[first+left/2], 0)
		first += left / 2 & (below - 1)
	}
	_, below := bits.Sub64(key, limits[first], 0)
	return uint32(first + 1 - below)
}

func partitionGPU[T prim.Float](ctx context.Context, l Lattice, points *device.Array[T], limits []uint64) (order *device.Array[uint32], starts, ranges []uint32, err error) {
	err = points.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		n := l.Points()
		keys, numbers := prim.NewKeys(j, n, l.KeyBits() > 32), prim.NewKeys(j, n, false)
		makeKeys[T](j, l, points.Buffer, l.uploadSplits(j), &prim.Sorter{Keys: keys, Table: j.Alloc(4)}) // with no digits to count
		j.Launch(rangesKernel.With("WIDE", keys.Wide()), gpu.Groups(n, gpu.Threads), []uint32{uint32(n), uint32(len(limits))},
			gpu.Arrays{"low": keys.Low, "high": keys.High, "limits": gpu.Upload(j, limits), "ranges": numbers.Low})
		keys.Free(j)
		numbers, rows := prim.Sort(j, numbers, rangeBits)
		runs, err := prim.FindRuns(j, numbers, 0)
		if err != nil {
			return err
		}
		found := j.Alloc(4 * runs.Len)
		prim.Gather{Source: numbers.Low, Rows: runs.Starts, Len: runs.Len, Width: 1}.Into(j, found)
		order, starts, ranges = device.Keep[uint32](j, points.Device, rows, runs.End), make([]uint32, runs.Len+1), make([]uint32, runs.Len)
		return j.Read(gpu.Into(starts, runs.Starts), gpu.Into(ranges, found))
	})
	return order, starts, ranges, err
}
