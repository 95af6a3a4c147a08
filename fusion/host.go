package fusion

import (
	"context"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/tsdf"
)

// Read copies the volume to the host, with its blocks sorted by z, then y, then x. format.Write saves the result.
func (v *Volume) Read(ctx context.Context) (host *geom.Volume, err error) {
	err = opaque.Unwrap(v).Use(func(inside *tsdf.Volume) error {
		samples, err := inside.Read(ctx)
		if err != nil {
			return err
		}
		host = &geom.Volume{
			Origin: samples.Origin, Size: samples.Size, Truncation: samples.Truncation, Blocks: blocksAs[[3]int32](samples.Blocks),
			Distances: samples.Distance, Weights: samples.Weight, Colors: samples.Color,
			FirstCamera: clonePose(inside.FirstCamera), Georeference: inside.Georeference,
		}
		return nil
	})
	return host, err
}

// VolumeFrom puts a copy of what Read or format.ReadVolume gave on a device. Fusing goes on from there as if it had
// never stopped.
func VolumeFrom(ctx context.Context, dev *engine.Device, host *geom.Volume) (*Volume, error) {
	if err := host.Validate(); err != nil {
		return nil, err
	}
	inside, err := tsdf.FromHost(ctx, opaque.Unwrap(dev), &tsdf.Host{
		Layout: tsdf.Layout{Origin: host.Origin, Size: host.Size, Truncation: host.Truncation, Colored: host.HasColor()},
		Blocks: blocksAs[tsdf.Block](host.Blocks), Distance: host.Distances, Weight: host.Weights, Color: host.Colors,
	})
	if err == nil {
		inside.FirstCamera, inside.Georeference = clonePose(host.FirstCamera), host.Georeference
	}
	return wrap(inside, err)
}

func blocksAs[To, From ~[3]int32](blocks []From) []To {
	converted := make([]To, len(blocks))
	for i, block := range blocks {
		converted[i] = To(block)
	}
	return converted
}

func clonePose(pose *geom.Pose) *geom.Pose {
	if pose == nil {
		return nil
	}
	return new(*pose)
}
