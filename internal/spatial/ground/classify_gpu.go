package ground

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/rasterize"
)

// classifyParams mirrors wgsl/ground/classify.wgsl.
type classifyParams struct {
	Lattice               rasterize.Lattice
	Selector              rasterize.SelectorParams
	Limits                limits
	Scale, ZLimit         float64
	OtherBits, GroundBits uint64
	Count, Bytes, _, _    uint32
}

func (c *classifier) classifyGPU(ctx context.Context, block *device.Cloud) (classes *device.Column, counts Counts, err error) {
	counted := make([]uint32, 2)
	if err := block.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		j.Stage("ground classes")
		size := (block.Len*c.stored.Size() + 3) &^ 3
		arrays := gpu.Arrays{
			"points": block.Columns[record.Points].Buffer, "page_table": c.onGPU.Table, "planes": c.onGPU.Values, "result": j.Zeros(size), "counts": j.Zeros(8),
		}
		if !c.isNew {
			j.Copy(arrays["result"], 0, block.Columns[c.array].Buffer, size)
		}
		params := classifyParams{
			Lattice: c.planes.Lattice, Selector: c.selector.Bind(block, arrays), Limits: c.limits,
			Scale: c.stepsPerUnit / (1 << 16), ZLimit: c.zLimit(), OtherBits: c.otherBits, GroundBits: c.groundBits,
			Count: uint32(block.Len), Bytes: uint32(c.stored.Size()),
		}
		j.Launch(classifyKernel.With("DOUBLE", block.Double() != nil), gpu.Groups(block.Len, gpu.Threads), &params, arrays)
		classes = device.KeepColumn(j, block.Device, arrays["result"], c.stored, block.Len, 1)
		return j.Read(gpu.Into(counted, arrays["counts"]))
	}); err != nil {
		return nil, Counts{}, err
	}
	return classes, Counts{Other: int(counted[0]), Ground: int(counted[1])}, nil
}
