package grid

import (
	"context"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// CheckCastable refuses a size at which rays could not cross some cloud's grid, with one at which all the grids fit
// the host too. It takes a pass over each, and so is for explaining a failure.
func CheckCastable(ctx context.Context, dev *device.Device, size float64, clouds ...geom.Source) error {
	var censuses []Census
	widest := 0.0
	for _, cloud := range clouds {
		all, err := outofcore.Open3D(ctx, dev, cloud)
		if err != nil {
			return err
		}
		points := all.Only(record.Colors)
		all.Close()
		survey, err := outofcore.TakeSurvey(ctx, points)
		if points.Close(); err != nil {
			return err
		}
		for _, bounds := range survey.Bounds {
			widest = max(widest, bounds.High-bounds.Low)
		}
		censuses = append(censuses, Census{survey.Points, survey.Sample})
	}
	if size >= LeastCastable(widest) {
		return nil
	}
	return TooWide(math.Ceil(widest/size), LargerSize(size, LeastCastable(widest), Points{}.hostRoom(dev).Voxels/8*7, censuses...))
}
