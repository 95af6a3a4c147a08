package neighbors_test

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

// A shape gives points whose neighbours are about a tenth of a unit apart.
type shape func(r *rand.Rand) geom.Vec3

func uniform(r *rand.Rand) geom.Vec3 { return geom.Vec3{r.Float64(), r.Float64(), r.Float64()} }

func onLattice(r *rand.Rand) geom.Vec3 {
	return geom.Vec3{float64(r.IntN(9)), float64(r.IntN(9)), float64(r.IntN(9))}.Scale(0.1)
}

var mapCorner = geom.Vec3{500000, 4000000, 300}

var shapes = map[string]shape{
	"uniform": uniform,
	"clustered": func(r *rand.Rand) geom.Vec3 {
		cluster := r.IntN(5)
		return uniform(r).Scale(math.Pow(30, -float64(cluster))).Add(geom.Vec3{float64(cluster), 0, 0})
	},
	"flat":      func(r *rand.Rand) geom.Vec3 { return geom.Vec3{3 * r.Float64(), 3 * r.Float64(), 7} },
	"collinear": func(r *rand.Rand) geom.Vec3 { return geom.Vec3{1, 2, 3}.Scale(5 * r.Float64()) },
	"repeated":  func(r *rand.Rand) geom.Vec3 { return geom.Vec3{float64(r.IntN(3)) / 10, 1, 1} },
	"lattice":   onLattice,
	"map":       func(r *rand.Rand) geom.Vec3 { return onLattice(r).Add(mapCorner) },
	"two sites": func(r *rand.Rand) geom.Vec3 { return uniform(r).Add(mapCorner.Scale(float64(r.IntN(2)))) },
	"strays": func(r *rand.Rand) geom.Vec3 {
		p, odd := uniform(r), []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat32, -1e30, 1e300, 1e18, 1e9}
		for axis := range p {
			if r.IntN(50) == 0 {
				p[axis] = odd[r.IntN(len(odd))]
			}
		}
		return p
	},
	"tiny": func(r *rand.Rand) geom.Vec3 { return uniform(r).Scale(1e-25) },
}

func (s shape) cloud(r *rand.Rand, n, items int, isSingle bool) *geom.Cloud {
	double, single := make([]float64, 0, 3*n), make([]float32, 0, 3*n)
	for range n {
		for _, x := range s(r) {
			double, single = append(double, x), append(single, float32(x))
		}
	}
	c := geom.NewCloud(double)
	if isSingle {
		c = geom.NewCloud(single)
	}
	if items > 1 {
		c.RowSplits = []int64{0, 0, int64(n)} // the first item is empty
		for len(c.RowSplits) <= items {
			c.RowSplits = append(c.RowSplits, r.Int64N(int64(n)+1))
		}
		slices.Sort(c.RowSplits)
	}
	return c
}

type pair struct {
	square float64
	row    uint32
}

func isFinite(p geom.Vec3) bool { return !math.IsNaN(p[0]*0 + p[1]*0 + p[2]*0) }

func itemOf(c *geom.Cloud, row int) int {
	item, _ := slices.BinarySearch(c.RowSplits, int64(row+1))
	return item
}

// rankAll is the oracle: each query with every point of its item, in order.
func rankAll(points, queries *geom.Cloud) (ranked [][]pair) {
	for i := range queries.Len() {
		var all []pair
		for row := range points.Len() {
			p, q := points.Point(row), queries.Point(i)
			if d := p.Sub(q); isFinite(p) && isFinite(q) && itemOf(points, row) == itemOf(queries, i) {
				all = append(all, pair{float64(d[0]*d[0]) + float64(d[1]*d[1]) + float64(d[2]*d[2]), uint32(row)})
			}
		}
		slices.SortFunc(all, func(a, b pair) int { return cmp.Or(cmp.Compare(a.square, b.square), cmp.Compare(a.row, b.row)) })
		ranked = append(ranked, all)
	}
	return ranked
}

func limited(all []pair, s neighbors.Search) []pair {
	for i, p := range all {
		if s.K > 0 && i == s.K || s.Radius > 0 && p.square > s.Radius*s.Radius {
			return all[:i]
		}
	}
	return all
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func lend(t testing.TB, dev *engine.Device, host *geom.Cloud) *device.Cloud {
	c := must(device.LendCloud(t.Context(), opaque.Unwrap[device.Device](dev), host))
	t.Cleanup(c.Close)
	return c
}

func build(t testing.TB, dev *engine.Device, host *geom.Cloud) *neighbors.Index {
	ix := must(neighbors.Build(t.Context(), lend(t, dev, host)))
	t.Cleanup(ix.Close)
	return ix
}

func pairsOf(rows []uint32, squares []float64) (pairs []pair) {
	for i, row := range rows {
		if row != neighbors.None {
			pairs = append(pairs, pair{squares[i], row})
		}
	}
	return pairs
}

func find(ctx context.Context, ix *neighbors.Index, queries *device.Cloud, s neighbors.Search) (found [][]pair) {
	lists := must(ix.Find(ctx, queries, s))
	defer lists.Close()
	starts, rows, squares := must(lists.Starts.Read(ctx)), must(lists.Rows.Read(ctx)), must(lists.Squares.Read(ctx))
	for i, end := range starts[1:] {
		found = append(found, pairsOf(rows[starts[i]:end], squares[starts[i]:]))
	}
	return found
}

func findInTables(ctx context.Context, ix *neighbors.Index, queries *device.Cloud, s neighbors.Search) [][]pair {
	var found [][]pair
	must(0, ix.EachTable(ctx, queries, s, func(table *neighbors.Table) error {
		rows, squares := must(table.Rows.Read(ctx)), must(table.Squares.Read(ctx))
		for i, asked := range must(table.Asked.Read(ctx)) {
			found = append(found, make([][]pair, max(0, int(asked)+1-len(found)))...)
			found[asked] = append(found[asked], pairsOf(rows[i*table.K:][:table.K], squares[i*table.K:])...)
		}
		return nil
	}))
	return found
}

func checkSearch(t *testing.T, ix *neighbors.Index, queries *device.Cloud, ranked [][]pair, s neighbors.Search) {
	t.Helper()
	results := [][][]pair{find(t.Context(), ix, queries, s)}
	if s.K > 0 {
		results = append(results, findInTables(t.Context(), ix, queries, s))
	} else {
		const enough = 5
		for i, count := range must(must(ix.Count(t.Context(), queries, s.Radius, enough)).Take(t.Context())) {
			if want := min(enough, len(limited(ranked[i], s))); int(count) != want {
				t.Fatalf("%+v: query %d counts %d, not %d", s, i, count, want)
			}
		}
	}
	for _, got := range results {
		if len(got) != len(ranked) {
			t.Fatalf("%+v: %d answers to %d queries", s, len(got), len(ranked))
		}
		for i := range ranked {
			if want := limited(ranked[i], s); !slices.Equal(got[i], want) {
				t.Fatalf("%+v: query %d finds\n%v, not\n%v", s, i, got[i], want)
			}
		}
	}
}

var searches = []neighbors.Search{{K: 1}, {K: 7}, {K: 16}, {K: 30}, {K: 128}, {K: 20, Radius: 0.1}, {Radius: 0.1}, {Radius: 0.3}, {Radius: 1e-26}}

func TestSearchesMatchBruteForce(t *testing.T) {
	for name, s := range shapes {
		r := rand.New(rand.NewPCG(17, uint64(len(name))))
		for variant, items := range []int{1, 1, 5} {
			points, queries := s.cloud(r, 300+r.IntN(300), items, variant == 1), s.cloud(r, 100, items, variant == 2)
			own, others := rankAll(points, points), rankAll(points, queries)
			t.Run(fmt.Sprint(name, variant), func(t *testing.T) {
				devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
					ix, asking := build(t, dev, points), lend(t, dev, queries)
					for _, search := range searches {
						checkSearch(t, ix, nil, own, search)
						checkSearch(t, ix, asking, others, search)
					}
				})
			})
		}
	}
}

func TestFewerPointsThanKGiveShorterRows(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		r := rand.New(rand.NewPCG(1, 2))
		for _, n := range []int{0, 1, 2, 17, 24, 25, 49} {
			points, queries := shape(uniform).cloud(r, n, 1, false), shape(uniform).cloud(r, 3, 1, false)
			ix := build(t, dev, points)
			for _, search := range []neighbors.Search{{K: 1}, {K: neighbors.MostK}, {Radius: 1e200}} {
				checkSearch(t, ix, nil, rankAll(points, points), search)
				checkSearch(t, ix, lend(t, dev, queries), rankAll(points, queries), search)
			}
		}
	})
}

func TestPointsThatAreNotFiniteAreCounted(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		if ix := build(t, dev, geom.NewCloud([]float64{0, 0, math.NaN(), 1, 2, 3, math.Inf(-1), 0, 0})); ix.NotFinite != 2 {
			t.Errorf("%d points count as not finite, not 2", ix.NotFinite)
		}
	})
}

// In quadratic time this would not end.
func TestCopiesOfOnePoint(t *testing.T) {
	const n, k = 200_000, 3
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		ix := build(t, dev, geom.NewCloud(slices.Repeat(mapCorner[:], n)))
		for i, found := range find(t.Context(), ix, nil, neighbors.Search{K: k}) {
			if !slices.Equal(found, []pair{{0, 0}, {0, 1}, {0, 2}}) {
				t.Fatalf("point %d finds %v", i, found)
			}
		}
		counts := must(must(ix.Count(t.Context(), nil, 1e-30, 0)).Take(t.Context()))
		if slices.Min(counts) != n || slices.Max(counts) != n {
			t.Errorf("counts run from %d to %d", slices.Min(counts), slices.Max(counts))
		}
	})
}

func TestSearchInSegmentsAndRounds(t *testing.T) {
	dev, r := devicetest.Segmented(t), rand.New(rand.NewPCG(3, 4))
	points := shape(uniform).cloud(r, 3000, 1, false)
	ix, ranked := build(t, dev, points), rankAll(points, points)
	checkSearch(t, ix, nil, ranked, neighbors.Search{K: 4})
	checkSearch(t, ix, nil, ranked, neighbors.Search{Radius: 0.04})
}
