package tsdf

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
)

// uploadImages returns a batch's images in one buffer, and notes in the views where each starts.
func (v *Volume) uploadImages(ctx context.Context, batch []Frame, views []view) (images *gpu.Buffer, err error) {
	var parts [][]byte
	size := 0
	pack := func(part []byte) (word uint32) {
		word = uint32(size / 4)
		padding := make([]byte, -len(part)&3)
		parts, size = append(parts, part, padding), size+len(part)+len(padding)
		return word
	}
	for i := range batch {
		views[i].DepthStart, views[i].ColorStart = pack(batch[i].depthBytes()), pack(batch[i].Color)
	}
	if err := v.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		j.RoundSizes()
		images = j.Alloc(size)
		j.WriteBytes(images, 0, parts...)
		j.Keep(images)
		return nil
	}); err != nil {
		return nil, err
	}
	return images, nil
}

func (v *Volume) updateOnGPU(ctx context.Context, images *gpu.Buffer, views []view, visits []visit) error {
	if len(visits) == 0 {
		return nil
	}
	return v.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		j.RoundSizes()
		viewWords := device.Reinterpret[uint32](views)
		plan := gpu.Upload(j, viewWords, device.Reinterpret[uint32](visits))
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
}
