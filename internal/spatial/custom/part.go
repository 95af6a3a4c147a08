package custom

import (
	"context"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// ValuesOf returns what compute gives for some of a cloud's points, if the program does not NeedsAll. Corner is the
// lowest of the whole cloud. The function's i counts the rows of the part.
func (k *Kernel) ValuesOf(ctx context.Context, part *geom.Cloud, corner geom.Vec3) ([]float32, error) {
	points, err := outofcore.Open(ctx, k.Device, part)
	if err != nil {
		return nil, err
	}
	defer points.Close()
	c, _, err := k.bindFunction(nil, points.Schema, "value")
	if err != nil {
		return nil, err
	}
	c.corner = corner
	values := make([]float32, 0, part.Len())
	err = points.Each(ctx, 0, func(block *device.Cloud) error {
		result, _, err := c.run(ctx, block, len(values), block.Len)
		if err != nil {
			return err
		}
		defer result.Close()
		read, err := result.Read(ctx)
		values = append(values, device.Reinterpret[float32](read)...)
		return err
	})
	return values, err
}
