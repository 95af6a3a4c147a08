package tsdf

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
)

// updateOnGPU fuses the waiting batch, whose images are given in parts. It heeds ctx only until they are on their way,
// so a batch is fused whole or not at all.
func (v *Volume) updateOnGPU(ctx context.Context, parts ...[]byte) error {
	views, visits := v.waiting.plan()
	if err := ctx.Err(); err != nil || len(visits) == 0 {
		return err
	}
	untilLaunch, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	stopHeeding := context.AfterFunc(ctx, cancel)
	defer stopHeeding()
	err := v.Device.GPU.Run(untilLaunch, func(j *gpu.Job) error {
		j.RoundSizes()
		size := 0
		for _, part := range parts {
			size += len(part)
		}
		images, viewWords := j.Alloc(size), device.Reinterpret[uint32](views)
		j.WriteBytes(images, 0, parts...)
		plan := gpu.Upload(j, viewWords, device.Reinterpret[uint32](visits))
		if !stopHeeding() {
			return ctx.Err()
		}
		j.Stage("fuse frames")
		params := struct {
			Size, Truncation float32
			FirstVisit       uint32
		}{float32(v.Size), float32(v.Truncation), uint32(len(viewWords) / 4)}
		j.Launch(integrateKernel.With("COLOR", v.Colored), len(visits)*Samples/gpu.Threads, params, gpu.Arrays{
			"plan": plan, "images": images, "distances": v.Distance.Buffer, "weights": v.Weight.Buffer, "colors": v.Color.Buffer,
		})
		return nil
	})
	if err != nil && untilLaunch.Err() != nil {
		return ctx.Err() // which may be a deadline's
	}
	return err
}
