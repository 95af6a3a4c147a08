package cloud

import (
	"context"

	"github.com/voxcast/voxcast/internal/spatial/ground"
)

// GroundOptions are in the cloud's own units, which are taken for metres if it states none. Those that are left at zero
// suit an airborne scan. docs/reference/terrain.md has the method.
type GroundOptions struct {
	// CellSize is the edge of the cells whose lowest points are judged. The default is one metre, or more if the points lie over five apart.
	CellSize float64
	// LargestBuilding is the width of the widest roof. The default is 200 metres, or 1,024 cells if that is less.
	LargestBuilding float64
	// Slope is how steeply a bump may rise and be ground without further proof, as rise over run. Steeper land is
	// ground where it continues that around it.
	Slope float64
	// Threshold is how far above level ground a point still belongs to it, in the unit of z.
	Threshold float64
}

// Ground returns the points with the classification 2 on the ground, and 1 elsewhere. Points that are withheld, or have
// another class than 0, 1 or 2, keep theirs. A cloud without a classification gets one of uint8.
// Ground reads c once, and each use of the result does so again unless c fitted on the device.
func Ground(ctx context.Context, c *Cloud, options GroundOptions) (*Cloud, error) {
	inside, err := c.usable()
	if err != nil {
		return nil, err
	}
	result, err := ground.Cloud(ctx, inside, ground.Options(options), ground.Tuned)
	if err != nil {
		return nil, err
	}
	return wrap(result.Cloud, nil)
}
