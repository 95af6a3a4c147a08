package layer

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
)

// shadeParams mirrors wgsl/layer/shade_voxels.wgsl.
type shadeParams struct {
	FirstCell [3]int32
	Voxels    uint32
	Slope     [3]float32
	Offset    float32
	Basis     basis
	_         [3]uint32
}

// paintGPU takes the shade of each point for meanValue, and that of each voxel for class.
func (s *scheme) paintGPU(ctx context.Context, v *voxels, given *device.Array[uint32]) (*paint, error) {
	grid, dev, n := v.grid, v.grid.Cells.Device, v.grid.Counts.Len
	slope, offset := s.line(grid)
	params := shadeParams{
		FirstCell: grid.First, Voxels: uint32(n), Basis: s.basis,
		Slope: [3]float32{float32(slope[0]), float32(slope[1]), float32(slope[2])}, Offset: float32(offset),
	}
	p := new(paint)
	return p, dev.GPU.Run(ctx, func(j *gpu.Job) error {
		j.Stage("colours")
		var source *gpu.Buffer
		switch s.basis {
		case ownColor:
			source = grid.Colors.Buffer
		case height:
			source = grid.Cells.Buffer
		case plain, density:
			source = grid.Counts.Buffer
		case class:
			source = given.Buffer
		case meanValue:
			source = j.Zeros(3 * 4 * n)
			points := v.members.Order.Len
			j.Launch(shadeSumsKernel, gpu.Groups(points, 16*gpu.Threads), []uint32{uint32(points), uint32(n)},
				gpu.Arrays{"splits": v.members.Splits.Buffer, "order": v.members.Order.Buffer, "shades": given.Buffer, "sums": source})
		}
		p.shades = device.Keep[uint32](j, dev, j.Alloc(4*n), n)
		arrays := gpu.Arrays{"source": source, "palette": gpu.Upload(j, s.palette[:]), "shades": p.shades.Buffer, "colors": j.Alloc(0)}
		if s.basis != ownColor {
			p.colors = device.Keep[float32](j, dev, j.Alloc(3*4*n), 3*n)
			arrays["colors"] = p.colors.Buffer
		}
		j.Launch(shadeVoxelsKernel, gpu.Groups(n, gpu.Threads), &params, arrays)
		return nil
	})
}
