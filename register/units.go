package register

import (
	"context"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// checkUnits refuses clouds that no rigid motion could join. Their coordinate systems may differ.
func checkUnits(ctx context.Context, source, target *outofcore.Cloud, initial geom.Affine) error {
	from, err := unitOf(ctx, "source", source)
	if err != nil {
		return err
	}
	to, err := unitOf(ctx, "target", target)
	if err != nil || from.Metres == 0 || to.Metres == 0 {
		return err
	}
	factor := from.Metres / to.Metres
	isNear := func(scale float64) bool { return math.Abs(scale/factor-1) < 1e-3 }
	if isNear(1) || isNear(initial.Linear[0].Length()) {
		return nil
	}
	return fmt.Errorf("the source is in %s, but the target is in %s; first bring it to that unit with transform --scale %.10g", from.Plural(), to.Plural(), factor)
}

func unitOf(ctx context.Context, name string, c *outofcore.Cloud) (crs.Unit, error) {
	if err := c.CheckLengths(ctx); err != nil {
		return crs.Unit{}, fmt.Errorf("the %s: %w", name, err)
	}
	units := crs.UnitsOf(c.Schema.Georeference)
	if units.AreMixed() {
		return crs.Unit{}, fmt.Errorf("the %s has x and y in %s but z in %s, so a turn would bend it; first bring z to that unit with transform --scale 1,1,%.10g",
			name, units.Horizontal.Plural(), units.Vertical.Plural(), units.HeightScale())
	}
	return units.Horizontal, nil
}
