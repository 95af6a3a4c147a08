package selftest

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/geom"
)

// checkNeighbors searches lattices of tenths, whose equal distances differ only by how each product and sum rounds.
// So a device that fuses those, or trusts float32 too far, ranks them in another order.
func checkNeighbors(t *trial) {
	const count = 400
	tenths := func(int) float64 { return float64(t.random.IntN(8)) / 10 }
	nearZero := tabulate(3*count, tenths)
	nearZero[7] = math.NaN()
	onMap := tabulate(3*count, func(i int) float64 { return tenths(i) + [3]float64{surveyBias, -surveyBias, 0}[i%3] })
	batch := geom.NewCloud(append(nearZero, onMap...))
	batch.RowSplits = []int64{0, count, 2 * count}
	searchAll(t, batch, cloud.Search{K: 1}, cloud.Search{K: 16, Radius: 0.2}, cloud.Search{K: 30}, cloud.Search{K: 40}, cloud.Search{Radius: 0.3})

	single := geom.NewCloud(tabulate(3*count, func(i int) float32 { return float32(tenths(i)) }))
	single.RowSplits = []int64{0, count}
	searchAll(t, single, cloud.Search{K: 16}, cloud.Search{Radius: 0.3})
}

type neighbor struct {
	square float64
	row    int32
}

// rankAll lists for each point all the finite ones of its item, nearest first.
func rankAll(points *geom.Cloud) (ranked [][]neighbor) {
	for item, end := range points.RowSplits[1:] {
		for query := points.RowSplits[item]; query < end; query++ {
			var all []neighbor
			for row := points.RowSplits[item]; row < end; row++ {
				if square := squareOf(points.Point(int(row)).Sub(points.Point(int(query)))); !math.IsNaN(square) {
					all = append(all, neighbor{square, int32(row)})
				}
			}
			slices.SortStableFunc(all, func(a, b neighbor) int { return cmp.Compare(a.square, b.square) })
			ranked = append(ranked, all)
		}
	}
	return ranked
}

func searchAll(t *trial, points *geom.Cloud, searches ...cloud.Search) {
	index, ranked := hold(t, must(cloud.NewIndex(t.ctx, t.device, points))), rankAll(points)
	for _, s := range searches {
		want := cloud.Neighbors{RowSplits: []int64{0}}
		for _, all := range ranked {
			for i, n := range all {
				if s.K > 0 && i == s.K || s.Radius > 0 && n.square > s.Radius*s.Radius {
					break
				}
				want.Indices, want.SquaredDistances = append(want.Indices, n.row), append(want.SquaredDistances, n.square)
			}
			want.RowSplits = append(want.RowSplits, int64(len(want.Indices)))
		}
		found, of := hold(t, must(index.Find(t.ctx, points, s))), fmt.Sprintf(" for k %d and radius %g", s.K, s.Radius)
		requireEqual("the neighbours' row splits"+of, download(t, found.RowSplits), want.RowSplits)
		requireEqual("the neighbours"+of, download(t, found.Indices), want.Indices)
		requireEqual("the squared distances"+of, download(t, found.SquaredDistances), want.SquaredDistances)
	}
}

func checkCloudDistances(t *trial) {
	scattered := func(count int) *geom.Cloud {
		return geom.NewCloud(tabulate(3*count, func(int) float64 { return surveyBias + 50*t.random.Float64() }))
	}
	scene, points := scattered(300), scattered(500)
	want := tabulate(points.Len(), func(i int) float32 {
		return float32(math.Sqrt(slices.Min(tabulate(scene.Len(), func(row int) float64 { return squareOf(scene.Point(row).Sub(points.Point(i))) }))))
	})
	measured, _, err := cloud.Distance(t.ctx, hold(t, must(cloud.Stream(t.ctx, t.device, points))), hold(t, must(cloud.Stream(t.ctx, t.device, scene))))
	succeed(err)
	requireEqual("the distances", must(hold(t, measured).Read(t.ctx)).Attributes[0].Data.([]float32), want)
}

func squareOf(d geom.Vec3) float64 {
	return float64(d[0]*d[0]) + float64(d[1]*d[1]) + float64(d[2]*d[2])
}
