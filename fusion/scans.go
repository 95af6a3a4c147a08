package fusion

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/discs"
	"github.com/voxcast/voxcast/internal/spatial/scan"
	"github.com/voxcast/voxcast/internal/spatial/tsdf"
	"github.com/voxcast/voxcast/voxel"
)

// ScanOptions are the arguments of IntegrateScan.
type ScanOptions struct {
	// MaxRange, if above 0, is the distance from the sensor beyond which a return is ignored.
	MaxRange float64
}

// ScanSummary counts a scan's points, and those among them that were not used.
type ScanSummary struct {
	Points int
	// Dropped counts the points that are not finite or lie at the sensor, as those of a beam without a return do.
	Dropped  int
	Withheld int
	// TooFar counts the points beyond MaxRange, or beyond 524,288 voxels.
	TooFar int
}

// IntegrateScan fuses a LiDAR's scan into the volume. Its returns become discs that face the sensor, and each sample
// near them takes its distance from their planes, with a weight of 1 for the scan. Returns whose neighbours within 12
// voxels are few, or lie on one line, are ignored. A volume with colours needs a scan with colours, and one without
// ignores them.
//
// A volume that would pass the memory budget is engine.ErrTooLarge, with a size that fits, and stays as it was.
func (v *Volume) IntegrateScan(ctx context.Context, s voxel.Scan, options ScanOptions) (summary ScanSummary, err error) {
	if !(options.MaxRange >= 0) {
		return summary, fmt.Errorf("the maximum range is %g; it must be positive, or 0 for no limit", options.MaxRange)
	}
	if err := scan.Scan(s).Check(); err != nil {
		return summary, err
	}
	err = opaque.Unwrap(v).Use(func(inside *tsdf.Volume) error {
		found, err := discs.FuseScan(ctx, inside, scan.Scan(s), cmp.Or(options.MaxRange, math.Inf(1)))
		summary = ScanSummary(found)
		return err
	})
	return summary, err
}
