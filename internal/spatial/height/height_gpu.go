package height

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/rasterize"
)

// upload puts the first level on the GPU, if that leaves most of the room to the points.
func (t *terrain) upload(ctx context.Context) error {
	const shareOfRoom = 3
	_, kept, err := t.dev.GPU.Room(ctx)
	if err != nil || int64(t.levels[0].Pages())*4*rasterize.PageCells > (t.dev.GPU.Usable()-kept)/shareOfRoom {
		return err
	}
	var held *rasterize.OnGPU
	if err := t.dev.GPU.Run(ctx, func(j *gpu.Job) error {
		held = t.levels[0].Upload(j)
		return nil
	}); err != nil {
		return err
	}
	t.finest = held
	return nil
}

// measureParams mirrors wgsl/height/measure.wgsl.
type measureParams struct {
	Lattice              rasterize.Lattice
	Selector             rasterize.SelectorParams
	Count, IsFirst, _, _ uint32
}

func (t *terrain) measureGPU(ctx context.Context, block *device.Cloud) (heights *device.Column, err error) {
	err = t.eachLevel(ctx, func(surface *raster, isFirst bool) (bool, error) {
		held, made, hasMissed := t.finest, heights, make([]uint32, 1)
		params := measureParams{Lattice: surface.Lattice, Count: uint32(block.Len)}
		if err := t.dev.GPU.Run(ctx, func(j *gpu.Job) error {
			j.Stage("heights")
			if isFirst {
				params.IsFirst, made = 1, device.KeepColumn(j, t.dev, j.Alloc(4*block.Len), record.Float32, block.Len, 1)
			} else {
				held = surface.Upload(j)
			}
			arrays := gpu.Arrays{"points": block.Columns[record.Points].Buffer, "page_table": held.Table, "surface": held.Values, "heights": made.Buffer, "has_missed": j.Zeros(4)}
			params.Selector = t.ground.Bind(block, arrays)
			j.Launch(measureKernel.With("DOUBLE", block.Double() != nil), gpu.Groups(block.Len, gpu.Threads), &params, arrays)
			return j.Read(gpu.Into(hasMissed, arrays["has_missed"]))
		}); err != nil {
			return false, err
		}
		if heights = made; !isFirst {
			held.Close()
		}
		return hasMissed[0] != 0, nil
	})
	if err != nil {
		heights.Close()
		return nil, err
	}
	return heights, nil
}
