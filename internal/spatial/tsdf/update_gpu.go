package tsdf

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
)

// updateOnGPU sends the visits and all images as one packet, and needs one launch and one wait.
func (v *Volume) updateOnGPU(ctx context.Context, batch []Frame, views []view, visits []visit) error {
	if len(visits) == 0 {
		return nil
	}
	var parts [][]byte
	size := 0
	pack := func(part []byte) (word uint32) {
		word = uint32(size / 4)
		padding := make([]byte, -len(part)&3)
		parts, size = append(parts, part, padding), size+len(part)+len(padding)
		return word
	}
	pack(device.Reinterpret[byte](visits))
	for i := range batch {
		views[i].DepthStart, views[i].ColorStart = pack(batch[i].depthBytes()), pack(batch[i].Color)
	}
	return v.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		j.RoundSizes()
		packet := j.Alloc(size)
		j.WriteBytes(packet, 0, parts...)
		j.Stage("fuse frames")
		params := struct{ Size, Truncation float32 }{float32(v.Size), float32(v.Truncation)}
		j.Launch(integrateKernel.With("COLOR", v.Colored), len(visits)*Samples/gpu.Threads, params, gpu.Arrays{
			"views": gpu.Upload(j, device.Reinterpret[uint32](views)), "packet": packet,
			"distances": v.Distance.Buffer, "weights": v.Weight.Buffer, "colors": v.Color.Buffer,
		})
		return nil
	})
}
