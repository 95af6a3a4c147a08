package gaps

import (
	"unsafe"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

// params mirrors wgsl/lib/gaps.wgsl.
type params struct {
	Columns, Rows, Northward, Extend uint32
	Radii                            [len(smoothingRadii)]uint32
	Pass, _, _, _                    uint32
}

// FillInJob is Fill as a part of a job, for a raster that is not empty and within MaxSide. It returns a new buffer.
func FillInJob[T prim.Float](j *gpu.Job, cells *gpu.Buffer, rows int, o Options) *gpu.Buffer {
	size, count := int(unsafe.Sizeof(T(0))), rows*o.Columns
	isDouble, groups := size == 8, gpu.Groups(count, gpu.Threads)
	p := params{Columns: uint32(o.Columns), Rows: uint32(rows), Extend: uint32(min(max(o.Extend, 0), Everywhere))}
	for step, radius := range smoothingRadii {
		p.Radii[step] = uint32(radius)
	}
	estimate := func(cells, distances *gpu.Buffer) (filled *gpu.Buffer) {
		north, south := j.Alloc(8*count), j.Alloc(8*count)
		defer j.Free(north, south)
		j.Launch(rowsKernel.With("DOUBLE", isDouble), gpu.Groups(rows, gpu.Threads), p, gpu.Arrays{"cells": cells, "north": north, "south": south})
		for northward, nearest := range []*gpu.Buffer{north, south} {
			p.Northward = uint32(northward)
			j.Launch(columnsKernel, gpu.Groups(o.Columns, gpu.Threads), p, gpu.Arrays{"nearest": nearest})
		}
		filled = j.Alloc(size * count)
		j.Launch(estimateKernel.With("DOUBLE", isDouble).With("EXTEND", distances == nil), groups, p,
			gpu.Arrays{"cells": cells, "north": north, "south": south, "filled": filled, "distances": distances})
		return filled
	}

	j.Stage("fill gaps")
	distances := j.Alloc(4 * count)
	filled := estimate(cells, distances)
	spare := j.Alloc(size * count)
	for pass := range smoothingRadii {
		p.Pass = uint32(pass)
		j.Launch(smoothKernel.With("DOUBLE", isDouble), groups, p, gpu.Arrays{"cells": filled, "distances": distances, "filled": spare})
		filled, spare = spare, filled
	}
	j.Free(spare, distances)
	if o.Extend <= 0 {
		return filled
	}
	defer j.Free(filled)
	return estimate(filled, nil)
}
