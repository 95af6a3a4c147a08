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

// Denoise returns the points without their noise, in their order, and how many are noise. Points that are not finite
// are. Withheld ones are not, and are no one's neighbours. Each item of a batch is judged by itself.
// Denoise reads c up to twice, and each use of the result does so again unless c fitted on the device.
func Denoise(ctx context.Context, c *Cloud, options DenoiseOptions) (denoised *Cloud, noisePoints int, err error) {
	inside, err := c.usable()
	if err != nil {
		return nil, 0, err
	}
	result, err := denoise.Cloud(ctx, inside, denoise.Options(options))
	if err != nil {
		return nil, 0, err
	}
	denoised, err = wrap(result.Cloud, nil)
	return denoised, result.All - result.Kept, err
}
