package planes

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
)

// fitParams mirrors wgsl/planes/fit.wgsl.
type fitParams struct {
	Size          [2]int32
	KeepsSteps, _ uint32
}

func (m *Means) fitGPU(ctx context.Context, filled *array, keepsSteps bool) (heights *array, err error) {
	z := m.Z
	arrays := gpu.Arrays{"means": z.Buffer, "easts": m.East.Buffer, "norths": m.North.Buffer}
	if filled != nil {
		arrays["filled"] = filled.Buffer
	}
	params := fitParams{Size: [2]int32{int32(m.Columns), int32(z.Len / m.Columns)}}
	if keepsSteps {
		params.KeepsSteps = 1
	}
	if err := z.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		j.Stage("fit planes")
		heights = device.Keep[float32](j, z.Device, j.Alloc(4*z.Len), z.Len)
		arrays["heights"] = heights.Buffer
		j.Launch(fitKernel.With("RIM", filled != nil), gpu.Groups(z.Len, gpu.Threads), &params, arrays)
		return nil
	}); err != nil {
		return nil, err
	}
	return heights, nil
}
