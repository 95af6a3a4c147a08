package normals

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
)

func newPlanesGPU(ctx context.Context, c *device.Cloud) (p *Planes, err error) {
	if err := c.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		p = &Planes{device.Keep[float32](j, c.Device, j.Alloc(12*c.Len), 3*c.Len), device.Keep[float32](j, c.Device, j.Alloc(4*c.Len), c.Len)}
		return nil
	}); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Planes) fitGPU(ctx context.Context, c *device.Cloud, t *neighbors.Table) error {
	return c.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		j.Stage("planes")
		j.Launch(forPoints(fitKernel, c), gpu.Groups(t.Asked.Len, gpu.Threads), []uint32{uint32(t.Asked.Len), uint32(t.K)}, gpu.Arrays{
			"points": c.Columns[0].Buffer, "asked": t.Asked.Buffer, "rows": t.Rows.Buffer,
			"normals": p.Normals.Buffer, "curvatures": p.Curvatures.Buffer,
		})
		return nil
	})
}
