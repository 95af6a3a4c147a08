package reduce

import (
	"context"
	"math"
	"math/bits"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/spatial/cells"
)

// These mirror wgsl/reduce/reduce.wgsl.
type operation uint32

const (
	mean operation = iota
	sum
	largest
	rowOfLargest

	levelBits = 5
	sumBytes  = 32
)

// produce runs a job whose result is one array of n values.
func produce[T gpu.Word](ctx context.Context, dev *device.Device, n int, record func(*gpu.Job) *gpu.Buffer) (array *device.Array[T], err error) {
	if err := dev.GPU.Run(ctx, func(j *gpu.Job) error {
		j.Stage("pool")
		array = device.Keep[T](j, dev, record(j), n)
		return nil
	}); err != nil {
		return nil, err
	}
	return array, nil
}

func reduceGPU[T gpu.Word](ctx context.Context, g Groups, c Column[T], op operation) (*device.Array[T], error) {
	return produce[T](ctx, c.Device, g.Len()*c.Width, func(j *gpu.Job) *gpu.Buffer { return reduce(j, g, c, op) })
}

func sumsGPU[T gpu.Word](ctx context.Context, g Groups, c Column[T]) ([]Sum, error) {
	sums := make([]Sum, g.Len()*c.Width)
	return sums, c.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		j.Stage("pool")
		return gpu.Download(j, device.Reinterpret[uint32](sums), reduce(j, g, c, sum))
	})
}

// scoresIn returns a column of one value a point that lives only within a job.
func scoresIn[T gpu.Word](buffer *gpu.Buffer) Column[T] {
	return Column[T]{Array: &device.Array[T]{Buffer: buffer}, Width: 1}
}

func reduce[T gpu.Word](j *gpu.Job, g Groups, c Column[T], op operation) *gpu.Buffer {
	points, channels, answerBytes, zeroNaNs := g.Order.Len, c.Width, 4*wordsIn[T](), uint32(0)
	if c.ZeroNaNs {
		zeroNaNs = 1
	}
	if op == sum {
		answerBytes = sumBytes
	}
	blocks, reduced := j.Alloc(sumBytes*channels*(points/(1<<levelBits-1))), j.Alloc(answerBytes*channels*g.Len())
	launch := func(level, rows int) {
		j.Launch(reduceKernel, gpu.Groups(rows*channels, gpu.Threads),
			[]uint32{
				uint32(rows * channels), uint32(points), uint32(g.Len()), uint32(channels),
				uint32(level), uint32(op), uint32(numberOf[T]()), uint32(wordsIn[T]()), zeroNaNs,
			},
			gpu.Arrays{"splits": g.Splits.Buffer, "order": g.Order.Buffer, "values": c.Buffer, "blocks": blocks, "reduced": reduced})
	}
	for level := 1; points>>(levelBits*level) > 0; level++ {
		launch(level, points>>(levelBits*level))
	}
	launch(0, g.Len())
	j.Free(blocks)
	return reduced
}

func (g Groups) pointVoxels(j *gpu.Job) *gpu.Buffer {
	voxels := prim.Filled(j, g.Points, math.MaxUint32)
	j.Launch(pointVoxelsKernel, gpu.Groups(g.Order.Len, gpu.Threads), []uint32{uint32(g.Order.Len), uint32(g.Len())},
		gpu.Arrays{"splits": g.Splits.Buffer, "order": g.Order.Buffer, "voxels": voxels})
	return voxels
}

func majorityGPU[T gpu.Word](ctx context.Context, g Groups, labels Column[T], labelBits int) (*device.Array[uint32], error) {
	return produce[uint32](ctx, labels.Device, g.Len(), func(j *gpu.Job) *gpu.Buffer {
		return reduce(j, g, scoresIn[uint32](countVotes(j, g, labels, labelBits)), rowOfLargest)
	})
}

// countVotes sorts the points by each word of their label and then by voxel, which puts equal votes side by side.
func countVotes[T gpu.Word](j *gpu.Job, g Groups, labels Column[T], labelBits int) *gpu.Buffer {
	n, width := g.Order.Len, labels.Width*wordsIn[T]()
	voxels, order := g.pointVoxels(j), j.Alloc(4*n)
	j.Copy(order, 0, g.Order.Buffer, 4*n)
	sortBy := func(values *gpu.Buffer, width, word, bits int) {
		keys := prim.NewKeys(j, n, false)
		j.Launch(keysKernel, gpu.Groups(n, gpu.Threads), []uint32{uint32(n), uint32(width), uint32(word)},
			gpu.Arrays{"order": order, "values": values, "keys": keys.Low})
		keys, positions := prim.Sort(j, keys, bits)
		prim.Gather{Source: order, Rows: positions, Len: n, Width: 1}.Into(j, keys.Low)
		j.Free(order, positions)
		order = keys.Low
	}
	for word := range width {
		sortBy(labels.Buffer, width, word, labelBits)
	}
	sortBy(voxels, 1, 0, max(1, bits.Len(uint(g.Len()))))
	votes := j.Zeros(4 * g.Points)
	j.Launch(votesKernel, gpu.Groups(n, gpu.Threads), []uint32{uint32(n), uint32(width)},
		gpu.Arrays{"splits": g.Splits.Buffer, "order": order, "voxels": voxels, "labels": labels.Buffer, "votes": votes})
	return votes
}

func centersGPU[T gpu.Word](ctx context.Context, l cells.Lattice, cells *device.Array[int32]) (*device.Array[T], error) {
	params := struct {
		Origin               [3][2]float64 // a uniform array has a stride of 16 bytes
		Size, Half           float64
		Count, Words, Single uint32
	}{Size: l.Axes[0].Size, Half: l.Axes[0].Size / 2, Count: uint32(cells.Len), Words: uint32(wordsIn[T]())}
	for axis := range params.Origin {
		params.Origin[axis][0] = l.Axes[axis].Origin
	}
	if l.RoundsToPoints() && wordsIn[T]() == 1 {
		params.Single = 1
	}
	return produce[T](ctx, cells.Device, cells.Len, func(j *gpu.Job) *gpu.Buffer {
		centers := j.Alloc(4 * wordsIn[T]() * cells.Len)
		j.Launch(centersKernel, gpu.Groups(cells.Len, gpu.Threads), &params, gpu.Arrays{"cells": cells.Buffer, "centers": centers})
		return centers
	})
}

func nearestGPU[T prim.Float](ctx context.Context, g Groups, points, centers *device.Array[T]) (*device.Array[uint32], error) {
	return produce[uint32](ctx, points.Device, g.Len(), func(j *gpu.Job) *gpu.Buffer {
		scores := j.Alloc(8 * g.Points)
		j.Launch(nearnessKernel.With("DOUBLE", prim.IsDouble[T]()), gpu.Groups(g.Points, gpu.Threads), []uint32{uint32(g.Points)},
			gpu.Arrays{"voxels": g.pointVoxels(j), "points": points.Buffer, "centers": centers.Buffer, "scores": scores})
		return reduce(j, g, scoresIn[float64](scores), rowOfLargest)
	})
}

func takeGPU[T gpu.Word](ctx context.Context, c Column[T], rows *device.Array[uint32]) (*device.Array[T], error) {
	return produce[T](ctx, c.Device, rows.Len*c.Width, func(j *gpu.Job) *gpu.Buffer {
		width := c.Width * wordsIn[T]()
		taken := j.Alloc(4 * width * rows.Len)
		prim.Gather{Source: c.Buffer, Rows: rows.Buffer, Len: rows.Len, Width: width}.Into(j, taken)
		return taken
	})
}

func padGPU[T gpu.Word](ctx context.Context, g Groups, c Column[T], slots int) (padded *device.Array[T], counts *device.Array[int32], err error) {
	padded, err = produce[T](ctx, c.Device, g.Len()*slots*c.Width, func(j *gpu.Job) *gpu.Buffer {
		width := c.Width * wordsIn[T]()
		words := g.Len() * slots * width
		rows := j.Alloc(4 * words)
		counts = device.Keep[int32](j, c.Device, j.Alloc(4*g.Len()), g.Len())
		j.Launch(padKernel, gpu.Groups(max(words, g.Len()), gpu.Threads),
			[]uint32{uint32(words), uint32(g.Len()), uint32(slots), uint32(width)},
			gpu.Arrays{"splits": g.Splits.Buffer, "order": g.Order.Buffer, "values": c.Buffer, "padded": rows, "counts": counts.Buffer})
		return rows
	})
	return padded, counts, err
}
