package selftest

import (
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/filter"
)

func checkFilter(t *trial) {
	records, cloud := t.surveyCloud()
	var want []surveyRecord
	for row, r := range records {
		isInTriangle := r.XYZ[0] >= -32 && r.XYZ[1] >= -32 && r.XYZ[0]+r.XYZ[1] < 16
		if isInTriangle && row%3 == 0 && (r.Flags>>3 == 2 || float64(r.Height)/7+surveyScale*float64(r.XYZ[2]) > 100.01) {
			want = append(want, r)
		}
	}
	const low, high = surveyBias - 32*surveyScale, surveyBias + 48*surveyScale
	kept := must(filter.Cloud(t.ctx, cloud, filter.Options{
		Where: "classification == 2 || amplitude/7 + (z - 4e6) > 100.01", Every: 3,
		Polygons: []geom.Polygon{{{{low, low}, {high, low}, {low, high}}}},
	}))
	defer kept.Close()
	requireEqual("kept records", t.recordsOf(kept), want)
}
