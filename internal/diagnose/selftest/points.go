package selftest

import (
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/diagnose/oracle"
	"github.com/voxcast/voxcast/voxel"
)

// checkVoxelize runs a batch with both caps. A small size needs keys of more than 32 bits.
func checkVoxelize[T float32 | float64](t *trial, size T) {
	const maxPoints, maxVoxels, side = 3, 3000, 20
	// Points repeat, so that even the smallest voxels fill up.
	distinct := tabulate(manyPoints/4, func(int) geom.Vec3 { return t.pointIn(0, side) })
	var xyz []T
	for range manyPoints {
		p := distinct[t.random.IntN(len(distinct))]
		xyz = append(xyz, T(p[0]), T(p[1]), T(p[2]))
	}
	xyz[3*77] = T(math.NaN())
	bounds, _ := geom.NewCloud(xyz).Bounds()
	inverse := 1 / size
	cellOf := func(row int) (c cell, kept bool) {
		for axis := range c {
			c[axis] = int32(T((xyz[3*row+axis] - T(bounds.Min[axis])) * inverse))
		}
		return c, oracle.Vec(xyz[3*row:]).IsFinite()
	}

	items := append(tabulate(300, func(i int) int64 { return int64(i / 2 * 5) }), 25_000, manyPoints) // half of them empty
	want := voxel.Batch{PointRowSplits: []int64{0}, BatchSplits: []int64{0}}
	pointVoxels := slices.Repeat([]int32{-1}, manyPoints)
	var padded []T
	for item := range len(items) - 1 {
		groups := groupRows(int(items[item]), int(items[item+1]), cellOf)
		for _, g := range groups[:min(len(groups), maxVoxels)] {
			slots := make([]T, 3*maxPoints)
			for slot, row := range g.rows[:min(len(g.rows), maxPoints)] {
				want.PointIndices, pointVoxels[row] = append(want.PointIndices, int64(row)), int32(len(want.Coords)/3)
				copy(slots[3*slot:], xyz[3*row:][:3])
			}
			want.Coords, padded = append(want.Coords, g.cell[:]...), append(padded, slots...)
			want.PointRowSplits = append(want.PointRowSplits, int64(len(want.PointIndices)))
		}
		want.BatchSplits = append(want.BatchSplits, int64(len(want.Coords)/3))
	}

	points := upload(t, xyz, manyPoints, 3)
	options := voxel.Options{Size: []float64{float64(size)}, RowSplits: items, MaxPoints: new(maxPoints), MaxVoxels: new(maxVoxels)}
	result := hold(t, must(voxel.Voxelize(t.ctx, points, options)))
	got := must(result.Read(t.ctx))
	requireEqual("batch splits", got.BatchSplits, want.BatchSplits)
	requireEqual("cells", got.Coords, want.Coords)
	requireEqual("row splits", got.PointRowSplits, want.PointRowSplits)
	requireEqual("point indices", got.PointIndices, want.PointIndices)
	requireEqual("voxels of the points", download(t, must(result.PointVoxels(t.ctx))), pointVoxels)
	features, counts, err := voxel.PadFeatures(t.ctx, result, points, maxPoints)
	succeed(err)
	hold(t, counts)
	requireEqual("padded features", download(t, features), padded)
}

func checkPooling(t *trial) {
	xyz := t.evenPoints([3]int{10, 10, 10})
	values := tabulate(manyPoints, func(int) float32 { return float32(t.random.IntN(40) - 50) })
	groups := groupRows(0, manyPoints, func(row int) (cell, bool) { return cellAt(oracle.Vec(xyz[3*row:]), geom.Vec3{}, 1), true })
	points, features := upload(t, xyz, manyPoints, 3), upload(t, values, manyPoints, 1)

	value := func(row int) float64 { return float64(values[row]) }
	check := func(name string, position, feature voxel.PoolMode, answer func(g group, axis int) (position, feature float64)) {
		positions, pooled, err := voxel.Pool(t.ctx, points, features, voxel.PoolOptions{Size: 1, Position: position, Feature: feature})
		succeed(err)
		gotPositions, gotFeatures := download(t, positions), download(t, pooled)
		var wantPositions, wantFeatures []float64
		for i := range 3 * len(groups) {
			position, feature := answer(groups[i/3], i%3)
			wantPositions, wantFeatures = append(wantPositions, position), append(wantFeatures[:i/3], feature)
		}
		requireNear("positions beside the "+name, gotPositions, wantPositions, 1e-5)
		requireNear(name, gotFeatures, wantFeatures, 1e-4)
	}
	check("mean", voxel.PoolMean, voxel.PoolMean, func(g group, axis int) (float64, float64) {
		return g.mean(func(row int) float64 { return float64(xyz[3*row+axis]) }), g.mean(value)
	})
	check("nearest", voxel.PoolNearest, voxel.PoolNearest, func(g group, axis int) (float64, float64) {
		row := g.best(func(row int) float64 { return -oracle.Vec(xyz[3*row:]).Sub(g.center()).Length() })
		return float64(xyz[3*row+axis]), value(row)
	})
	check("maximum", voxel.PoolCenter, voxel.PoolMax, func(g group, axis int) (float64, float64) {
		return g.center()[axis], value(g.best(value))
	})
	check("majority", voxel.PoolCenter, voxel.PoolMajority, func(g group, axis int) (float64, float64) {
		votes := map[float32]float64{}
		for _, row := range g.rows {
			votes[values[row]]++
		}
		return g.center()[axis], value(g.best(func(row int) float64 { return votes[values[row]] }))
	})
}
