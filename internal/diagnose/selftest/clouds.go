package selftest

import (
	"math"
	"slices"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/diagnose/oracle"
	"github.com/voxcast/voxcast/internal/spatial/filter"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/split"
	"github.com/voxcast/voxcast/voxel"
)

func checkFilter(t *trial) {
	records, points := t.surveyCloud()
	var want []surveyRecord
	for row, r := range records {
		isInTriangle := r.XYZ[0] >= -32 && r.XYZ[1] >= -32 && r.XYZ[0]+r.XYZ[1] < 16
		if isInTriangle && row%3 == 0 && (r.Flags>>3 == 2 || float64(r.Height)/7+surveyScale*float64(r.XYZ[2]) > 100.01) {
			want = append(want, r)
		}
	}
	const low, high = surveyBias - 32*surveyScale, surveyBias + 48*surveyScale
	kept := must(filter.Cloud(t.ctx, points, filter.Options{
		Where: "classification == 2 || amplitude/7 + (z - 4e6) > 100.01", Every: 3,
		Polygons: []geom.Polygon{{{{low, low}, {high, low}, {low, high}}}},
	}))
	defer kept.Close()
	requireEqual("kept records", t.recordsOf(kept), want)
}

// checkTransform turns x to y and stretches z, so that normals lean away from z.
func checkTransform(t *trial) {
	xyz := tabulate(3*manyPoints, func(int) float32 { return t.random.Float32() - 0.5 })
	host := geom.NewCloud(xyz)
	host.Attributes = []geom.NamedArray{{Name: "normals", Array: geom.NewArray(xyz, manyPoints, 3)}}
	affine := geom.Affine{Linear: geom.Mat3{{0, -1, 0}, {1, 0, 0}, {0, 0, 2}}, Translation: geom.Vec3{surveyBias, 0.1, 0}}
	got := must(hold(t, must(cloud.Transform(t.ctx, hold(t, must(cloud.Stream(t.ctx, t.device, host))), affine))).Read(t.ctx))
	requireEqual("points", got.Points.Data.([]float64), tabulate(3*manyPoints, func(i int) float64 {
		p := host.Point(i / 3)
		return geom.Vec3{surveyBias - p[1], p[0] + 0.1, 2 * p[2]}[i%3]
	}))
	requireNear("normals", got.Attributes[0].Data.([]float32), tabulate(3*manyPoints, func(i int) float64 {
		n := host.Point(i / 3)
		return geom.Vec3{-n[1], n[0], n[2] / 2}.Unit().Scale(n.Length())[i%3]
	}), 1e-7)
}

func checkSplit(t *trial) {
	const length = 8
	records, points := t.surveyCloud()
	cornerOf := func(r surveyRecord) (corner [2]float64) {
		for axis := range corner {
			corner[axis] = length * math.Floor((surveyBias+surveyScale*float64(r.XYZ[axis]))/length)
		}
		return corner
	}
	tiles := 0
	must(split.Cloud(t.ctx, points, length, func(corner [2]float64, tile *outofcore.Cloud) error {
		tiles++
		requireEqual("a tile's records", t.recordsOf(tile), slices.DeleteFunc(slices.Clone(records), func(r surveyRecord) bool { return cornerOf(r) != corner }))
		return nil
	}))
	requireEqual("the number of tiles", []int{tiles}, []int{16})
}

// checkMissingValues thins points of which most lack their measurement.
func checkMissingValues(t *trial) {
	const mark = -9999
	xyz := t.evenPoints([3]int{20, 20, 20})
	heights := tabulate(manyPoints, func(int) float32 {
		return []float32{mark, mark, float32(math.NaN()), float32(t.random.IntN(50))}[t.random.IntN(4)]
	})
	var want []float32
	for _, g := range groupRows(0, manyPoints, func(row int) (cell, bool) { return cellAt(oracle.Vec(xyz[3*row:]), geom.Vec3{}, 1), true }) {
		first := heights[g.rows[0]]
		if g.rows = slices.DeleteFunc(g.rows, func(row int) bool { return !(heights[row] >= 0) }); len(g.rows) > 0 {
			first = float32(g.mean(func(row int) float64 { return float64(heights[row]) }))
		}
		want = append(want, first)
	}
	points := geom.NewCloud(xyz)
	points.Attributes = []geom.NamedArray{{Name: "height", Array: geom.NewArray(heights, manyPoints), NoData: new(float64(mark))}}
	thinned, _, err := voxel.Downsample(t.ctx, t.device, points, voxel.PoolOptions{Size: 1, Cells: voxel.WorldCells})
	succeed(err)
	requireAlike("means", thinned.Attributes[0].Data.([]float32), want, func(a, b float32) bool {
		return isNear(float64(a), float64(b), 1e-5) || math.IsNaN(float64(a)) && math.IsNaN(float64(b))
	})
}
