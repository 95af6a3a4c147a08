package cloud

import (
	"context"

	"github.com/voxcast/voxcast/internal/spatial/distance"
)

// DistanceSummary sums up the finite distances. Its lengths are NaN if there are none.
type DistanceSummary struct {
	// Measured counts the points that have a finite distance.
	Measured       int
	Mean, RMS, Max float64
}

// Distance returns the points of c with the float32 attribute distance, which is that to the nearest point of scene.
// It is NaN for a point that is withheld or not finite, and infinite if the scene has no other kind. Every device gives
// the same bits. For the distance to a mesh, see package raycast.
//
// Both clouds are on one device, and may be of any size. They are refused if they are in degrees, or state different
// coordinate systems or units. A scene that is a batch has an item for each of c's. Distance reads both at once, and
// each use of the result reads c again unless it fitted on the device.
func Distance(ctx context.Context, c, scene *Cloud) (*Cloud, DistanceSummary, error) {
	asking, err := c.usable()
	if err != nil {
		return nil, DistanceSummary{}, err
	}
	indexed, err := scene.usable()
	if err != nil {
		return nil, DistanceSummary{}, err
	}
	measured, err := distance.ToCloud(ctx, asking, indexed)
	if err != nil {
		return nil, DistanceSummary{}, err
	}
	summary := DistanceSummary{Measured: measured.Summary.Count}
	summary.Mean, summary.RMS, summary.Max = measured.Summary.Moments()
	return wrap(measured.Points), summary, nil
}
