package selftest

import (
	"image"
	"math"

	"github.com/voxcast/voxcast/internal/spatial/rasterize"
)

// checkRasters takes the lowest point of each cell and the mean of all, on cells whose edges many points lie on.
func checkRasters(t *trial) {
	const size = 10 * surveyScale
	records, points := t.surveyCloud()
	heights := map[image.Point][]float64{}
	for _, r := range records {
		if class := r.Flags >> 3; class != 7 && class != 18 {
			at := func(axis int) float64 { return surveyBias + surveyScale*float64(r.XYZ[axis]) }
			cell := image.Pt(int(math.Floor(at(0)/size)), int(math.Floor(at(1)/size)))
			heights[cell] = append(heights[cell], at(2))
		}
	}
	lowest, _, err := rasterize.Cloud[float64](t.ctx, points, rasterize.Options{Size: size, Statistic: rasterize.Min})
	succeed(err)
	means, _, err := rasterize.Cloud[float64](t.ctx, points, rasterize.Options{Size: size, Statistic: rasterize.Mean})
	succeed(err)
	for cell, all := range heights {
		least, sum := math.Inf(1), 0.0
		for _, height := range all {
			least, sum = min(least, height), sum+height
		}
		requireEqual("a cell's lowest point", []float64{lowest.At(cell, rasterize.ValueBand)}, []float64{least})
		requireNear("a cell's mean", []float64{means.At(cell, rasterize.ValueBand)}, []float64{sum / float64(len(all))}, 1e-6)
	}
}
