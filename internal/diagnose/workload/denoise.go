package workload

import (
	"context"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
)

const denoiseK, denoiseRatio = 20, 2

func runDenoise(ctx context.Context, dev *engine.Device, input *geom.Cloud) (Report, error) {
	timing, err := timeOnCloud(ctx, dev, "host_to_host", input,
		func(ctx context.Context, c *cloud.Cloud) (*cloud.Cloud, error) {
			denoised, _, err := cloud.Denoise(ctx, c, cloud.DenoiseOptions{K: denoiseK, StdRatio: denoiseRatio})
			return denoised, err
		},
		func(kept *geom.Cloud) (float64, error) { return checkDenoised(ctx, input, kept) })
	return Report{Timings: []Timing{timing}}, err
}

// checkDenoised requires, in order, the points that the statistical rule keeps. It returns the sum of their coordinates.
func checkDenoised(ctx context.Context, input, kept *geom.Cloud) (sum float64, err error) {
	const slack = 1e-6
	distances := make([]float64, input.Len())
	if err := newStrips(input).eachNearest(ctx, denoiseK, func(p rowPoint, nearest []neighbor) error {
		for _, each := range nearest {
			distances[p.row] += math.Sqrt(each.square) / float64(len(nearest))
		}
		return nil
	}); err != nil {
		return 0, err
	}
	var mean, variance float64
	for _, distance := range distances {
		mean += distance / float64(len(distances))
	}
	for _, distance := range distances {
		variance += (distance - mean) * (distance - mean) / float64(max(1, len(distances)-1))
	}
	most, matched := mean+denoiseRatio*math.Sqrt(variance), 0
	for row, distance := range distances {
		p := input.Point(row)
		isKept := matched < kept.Len() && kept.Point(matched) == p
		if isKept != (distance <= most) && math.Abs(distance-most) > slack*most {
			return 0, fmt.Errorf("point %d is judged wrongly: its neighbours are %g away, and the limit is %g", row, distance, most)
		}
		if isKept {
			matched, sum = matched+1, sum+p[0]+p[1]+p[2]
		}
	}
	if matched < kept.Len() {
		return 0, fmt.Errorf("point %d is none of the input's", matched)
	}
	return sum, nil
}
