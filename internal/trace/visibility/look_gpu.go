package visibility

import (
	"context"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// lookParams mirrors Params in wgsl/visibility/look.wgsl.
type lookParams struct {
	Frame      frame
	Cells      [3]int32
	Levels     uint32
	EyeCell    [3]int32
	Root       uint32
	EyeOffset  [3]float32
	Eye, Count uint32
}

func (s *surface) lookGPU(ctx context.Context, points *device.Cloud, eyes []geom.Vec3) (*device.Column, []uint32, error) {
	var words *device.Column
	totals := make([]uint32, 1+len(eyes))
	if err := points.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		j.Stage("look")
		words = device.KeepColumn(j, points.Device, j.Zeros(4*points.Len), record.Int32, points.Len, 1)
		arrays := gpu.Arrays{
			"points": points.Columns[record.Points].Buffer, "nodes": s.tree.Nodes.Buffer, "tops": s.tops.Buffer, "patches": s.patches.Buffer,
			"visible": words.Buffer, "totals": j.Zeros(4 * len(totals)),
		}
		for i, eye := range eyes {
			params := lookParams{Frame: s.frame, Cells: s.cells.Extent, Levels: uint32(s.tree.Levels), Root: uint32(s.tree.Root()), Eye: uint32(i), Count: uint32(points.Len)}
			params.EyeCell, params.EyeOffset = split(s.frame.place(eye))
			j.Launch(lookKernel.With("DOUBLE", points.Double() != nil), gpu.Groups(points.Len, gpu.Threads), &params, arrays)
		}
		return gpu.Download(j, totals, arrays["totals"])
	}); err != nil {
		return nil, nil, err
	}
	defer words.Close()
	visible, err := words.Narrowed(ctx, record.Uint16)
	return visible, totals, err
}
