package cloud

import (
	"context"
	"errors"

	"github.com/voxcast/voxcast/internal/spatial/ground"
)

// GroundOptions are in the cloud's own units, which are taken for metres if it states none. Those that are left at zero
// suit an airborne scan. docs/reference/terrain.md has the method.
type GroundOptions struct {
	// Size is the edge of the cells whose lowest points are judged. The default is one metre, or more if the points lie over five apart.
	Size float64
	// LargestBuilding is the width of the widest roof. The default is 200 metres, or 1,024 cells if that is less.
	LargestBuilding float64
	// Slope is how steeply a bump may rise and be ground without further proof, as rise over run. Steeper land is
	// ground where it continues that around it.
	Slope float64
	// Threshold is how far above level ground a point still belongs to it, in the unit of z.
	Threshold float64
}

// GroundSummary tells how Ground went about its work.
type GroundSummary struct {
	// Size is the edge of the cells that were used.
	Size float64
	// SizeTooLarge says that the cloud spans too few cells to tell the ground. SizeTooSmall says that its points lie
	// too far apart for them. With either, the result is not to be trusted.
	SizeTooLarge, SizeTooSmall bool

	found *ground.Result
}

// Ground returns the points with the classification 2 on the ground, and 1 elsewhere. Points that are withheld, or have
// another class than 0, 1 or 2, keep theirs. A cloud without a classification gets one of uint8.
// Ground reads c once, and each use of the result reads it again unless c fitted on the device.
func Ground(ctx context.Context, c *Cloud, options GroundOptions) (*Cloud, GroundSummary, error) {
	inside, err := c.usable()
	if err != nil {
		return nil, GroundSummary{}, err
	}
	found, err := ground.Cloud(ctx, inside, ground.Options{
		CellSize: options.Size, LargestBuilding: options.LargestBuilding, Slope: options.Slope, Threshold: options.Threshold,
	}, ground.Tuned)
	if err != nil {
		return nil, GroundSummary{}, err
	}
	return wrap(found.Cloud), GroundSummary{found.Options.CellSize, found.AreCellsTooLarge, found.AreCellsTooSmall, found}, nil
}

// Count returns how many points got class 2, and how many class 1. The classified cloud must still be open. Count
// makes a pass over it, unless it has been used once already.
func (s GroundSummary) Count(ctx context.Context) (onGround, elsewhere int, err error) {
	if s.found == nil {
		return 0, 0, errors.New("the summary was not made by Ground")
	}
	if err := s.found.Cloud.Check(); err != nil {
		return 0, 0, err
	}
	counts, err := s.found.Count(ctx)
	return counts.Ground, counts.Other, err
}
