package isosurface

import (
	"context"
	"fmt"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/tsdf"
)

// hostField is a Field whose samples are being filled in on the host.
type hostField struct {
	Field
	values, colors []float32
}

// allot makes room for the samples of the blocks.
func (h *hostField) allot(colored bool) error {
	need := memory.Need{Count: len(h.Blocks), Each: 4 * tsdf.Samples, What: "blocks of samples", Remedy: memory.Say(largerVoxels)}
	if colored {
		need.Each *= 4
	}
	if len(h.Blocks) > tsdf.MaxBlocks {
		return fmt.Errorf("%w: the surface lies in %d blocks, and the limit is %d; %s", memory.ErrTooLarge, len(h.Blocks), tsdf.MaxBlocks, largerVoxels)
	}
	release, err := need.Reserve(h.Device.HostMemory)
	if err != nil {
		return err
	}
	defer release()
	h.values = memory.Large[float32](len(h.Blocks) * tsdf.Samples)
	if colored {
		h.colors = memory.Large[float32](3 * len(h.values))
	}
	return nil
}

// extract puts the samples on the device, and returns their surface at 0.
func (h *hostField) extract(ctx context.Context) (mesh *geom.Mesh, err error) {
	defer func() {
		bytes := 4 * len(h.values) // Twice that is for the cuts, and about as much again for the mesh.
		err = h.Device.Explain(ctx, err, fmt.Sprintf("meshing %d blocks", len(h.Blocks)), bytes, bytes, bytes, 4*len(h.colors))
	}()
	values, err := device.Lend(ctx, h.Device, h.values)
	if err != nil {
		return nil, err
	}
	defer values.Close()
	h.Values = tsdf.Field{Host: values.Host, Buffer: values.Buffer}
	if h.colors != nil {
		colors, err := device.Lend(ctx, h.Device, h.colors)
		if err != nil {
			return nil, err
		}
		defer colors.Close()
		h.Colors = tsdf.Field{Host: colors.Host, Buffer: colors.Buffer}
	}
	return Extract(ctx, &h.Field, Options{})
}
