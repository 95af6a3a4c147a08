package grid

import (
	"context"
	"fmt"
	"math/bits"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

func (s *surface) touchGPU(ctx context.Context, dev *device.Device) (cells *device.Array[int32], counts *device.Array[uint32], err error) {
	err = dev.GPU.Run(ctx, func(j *gpu.Job) error {
		touched, n, err := s.refine(j)
		if err != nil {
			return err
		}
		extent := s.box.extent()
		box := boxedCells{touched, n, s.box.first, [3]int32{int32(extent[0]), int32(extent[1]), int32(extent[2])}}
		j.Stage("keys")
		keys, order := box.sort(j, byRows, bits.Len(uint(extent[0]*extent[1]*extent[2])))
		runs, err := prim.FindRuns(j, keys, 0)
		if err != nil {
			return err
		}
		keys.Free(j)
		rows := j.Alloc(4 * runs.Len)
		cells, counts = device.Keep[int32](j, dev, j.Alloc(12*runs.Len), 3*runs.Len), device.Keep[uint32](j, dev, j.Alloc(4*runs.Len), runs.Len)
		prim.Gather{Source: order, Rows: runs.Starts, Len: runs.Len, Width: 1}.Into(j, rows)
		prim.Gather{Source: touched, Rows: rows, Len: runs.Len, Width: 3}.Into(j, cells.Buffer)
		j.Launch(meansKernel, gpu.Groups(runs.Len, gpu.Threads), []uint32{uint32(runs.Len), 0},
			gpu.Arrays{"starts": runs.Starts, "counts": counts.Buffer})
		return nil
	})
	return cells, counts, err
}

// refine returns n cells: each once for every triangle that touches it.
func (s *surface) refine(j *gpu.Job) (blocks *gpu.Buffer, n int, err error) {
	vertices, triangles := gpu.Upload(j, s.vertices), gpu.Upload(j, s.triangles)
	blocks, n = gpu.Upload(j, s.blocks), len(s.blocks)/3
	owners := prim.Filled(j, n+1, 1)
	prim.Scan(j, owners, n)
	for level := s.levels - 1; level >= 0; level-- {
		j.Stage("overlap")
		params, masks, places := []uint32{uint32(n), uint32(level)}, j.Alloc(4*n), j.Alloc(4*(n+1))
		arrays := gpu.Arrays{"vertices": vertices, "triangles": triangles, "blocks": blocks, "owners": owners, "masks": masks, "places": places}
		j.Launch(meshMarkKernel, gpu.Groups(n, gpu.Threads), params, arrays)
		prim.Scan(j, places, n)
		total, err := j.ReadWords(places, n, 1)
		if err != nil {
			return nil, 0, err
		}
		octants := int(total[0])
		if octants > device.MaxElements/3 {
			return nil, 0, fmt.Errorf("%w: the triangles touch cells more than %d times; use larger voxels", gpu.ErrTooLarge, device.MaxElements/3)
		}
		arrays["next_blocks"], arrays["next_owners"] = j.Alloc(12*octants), j.Alloc(4*octants)
		j.Launch(meshSplitKernel, gpu.Groups(n, gpu.Threads), params, arrays.For(meshSplitKernel))
		j.Free(blocks, owners, masks, places)
		blocks, owners, n = arrays["next_blocks"], arrays["next_owners"], octants
	}
	j.Free(vertices, triangles, owners)
	return blocks, n, nil
}
