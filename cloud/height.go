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

// HeightSummary tells what the heights were measured from.
type HeightSummary struct {
	// Ground counts the points that have class 2 and are not withheld.
	Ground int
}

// Height returns the points with the float32 attribute height_above_ground, in the unit of z. It is 0 for the ground
// itself, and NaN for a point that is not finite. The items of a batch share one ground.
// Height reads c once, and each use of the result reads it again unless c fitted on the device.
func Height(ctx context.Context, c *Cloud, options HeightOptions) (*Cloud, HeightSummary, error) {
	inside, err := c.usable()
	if err != nil {
		return nil, HeightSummary{}, err
	}
	measured, groundPoints, err := height.Cloud(ctx, inside, options.Size)
	if err != nil {
		return nil, HeightSummary{}, err
	}
	return wrap(measured), HeightSummary{groundPoints}, nil
}
