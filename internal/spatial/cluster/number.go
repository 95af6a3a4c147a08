package cluster

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// number returns each row's cluster, or none, from the first row of that cluster.
func number(ctx context.Context, firsts *device.Array[uint32]) (ids *device.Array[uint32], clusters int, err error) {
	dev, n := firsts.Device, firsts.Len
	if dev.GPU == nil {
		numbers := memory.Large[uint32](n)
		for row, first := range firsts.Host {
			switch first {
			case none:
				numbers[row] = none
			case uint32(row):
				numbers[row] = uint32(clusters)
				clusters++
			default:
				numbers[row] = numbers[first]
			}
		}
		return device.OnCPU(dev, numbers), clusters, nil
	}
	if err := dev.GPU.Run(ctx, func(j *gpu.Job) error {
		j.Stage("number")
		ranks, numbers := rankMarked(j, markKernel.With("FIRSTS", true), firsts), j.Alloc(4*n)
		j.Launch(numberKernel, gpu.Groups(n, gpu.Threads), uint32(n), gpu.Arrays{"firsts": firsts.Buffer, "ranks": ranks, "ids": numbers})
		total, err := j.ReadWords(ranks, n, 1)
		ids, clusters = device.Keep[uint32](j, dev, numbers, n), int(total[0])
		return err
	}); err != nil {
		return nil, 0, err
	}
	return ids, clusters, nil
}

func countNone(ctx context.Context, labels *device.Array[uint32]) (count int, err error) {
	if g := labels.Device.GPU; g != nil {
		err = g.Run(ctx, func(j *gpu.Job) error {
			total, err := j.ReadWords(rankMarked(j, markKernel, labels), labels.Len, 1)
			count = int(total[0])
			return err
		})
		return count, err
	}
	for _, label := range labels.Host {
		if label == none {
			count++
		}
	}
	return count, nil
}

// rankMarked returns how many rows before each one a variant of markKernel marks, and then how many in all.
func rankMarked(j *gpu.Job, mark gpu.Kernel, labels *device.Array[uint32]) *gpu.Buffer {
	marks := j.Alloc(4 * (labels.Len + 1))
	j.Launch(mark, gpu.Groups(labels.Len, gpu.Threads), uint32(labels.Len), gpu.Arrays{"labels": labels.Buffer, "marks": marks})
	prim.Scan(j, marks, labels.Len)
	return marks
}
