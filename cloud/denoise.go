package cloud

import (
	"context"

	"github.com/voxcast/voxcast/internal/spatial/denoise"
)

// DenoiseOptions choose between two rules. The zero value is the statistical one, with its defaults.
type DenoiseOptions struct {
	// K and StdRatio are for the statistical rule. A point is noise if its mean distance to its K nearest points, of
	// which it is one, is over StdRatio standard deviations above the mean of those distances. The defaults are 20 and 2.
	K        int
	StdRatio float64
	// Radius and MinPoints, if set, make a point noise instead if fewer other points than that lie within the radius.
	Radius    float64
	MinPoints int
	// Mark keeps the noise, and gives it the classification 7. A cloud without one gets one of uint8, which is 0 elsewhere.
	Mark bool
}

// DenoiseSummary tells what Denoise found.
type DenoiseSummary struct {
	// Points counts all points of the input. Noise counts those that were removed or marked.
	Points, Noise int
	// Of the points that were left out of the search, those that are not finite count as noise, and withheld ones do not.
	LeftOut
	// Limits has, for each item of a batch, the mean distance above which a point is noise. It is nil for the radius rule.
	Limits []float64
	// LimitIsWide says that points very far off have raised a limit so much that nearer noise has passed. A second Denoise finds that.
	LimitIsWide bool
}

// Denoise returns the points without their noise, in their order. Each item of a batch is judged by itself.
// Denoise reads c up to twice, and each use of the result reads it again unless c fitted on the device.
func Denoise(ctx context.Context, c *Cloud, options DenoiseOptions) (*Cloud, DenoiseSummary, error) {
	inside, err := c.usable()
	if err != nil {
		return nil, DenoiseSummary{}, err
	}
	found, err := denoise.Cloud(ctx, inside, denoise.Options(options))
	if err != nil {
		return nil, DenoiseSummary{}, err
	}
	return wrap(found.Cloud), DenoiseSummary{
		Points: found.All, Noise: found.All - found.Kept, LeftOut: LeftOut{found.NotFinite, found.Withheld},
		Limits: found.Limits, LimitIsWide: found.IsLimitWide,
	}, nil
}
