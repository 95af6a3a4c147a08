package cloud

import (
	"context"

	"github.com/voxcast/voxcast/internal/spatial/height"
)

// ErrNoGround says that a cloud has no classification, or no point of class 2. Ground finds those.
var ErrNoGround = height.ErrNoGround

// HeightOptions adjust the surface that heights are measured from. docs/reference/terrain.md has the method.
type HeightOptions struct {
	// Size is the edge of its cells, in the unit of x and y. The default is half a metre, or 0.5 if the cloud states no unit.
	Size float64
}

// Height returns the points with the float32 attribute height_above_ground, in the unit of z, and how many of them are
// ground. It is 0 for those, which have class 2 and are not withheld, and NaN for a point that is not finite.
// The items of a batch share one ground. Height reads c once, and each use of the result does so again unless c fitted on the device.
func Height(ctx context.Context, c *Cloud, options HeightOptions) (measured *Cloud, groundPoints int, err error) {
	inside, err := c.usable()
	if err != nil {
		return nil, 0, err
	}
	inside, groundPoints, err = height.Cloud(ctx, inside, options.Size)
	measured, err = wrap(inside, err)
	return measured, groundPoints, err
}
