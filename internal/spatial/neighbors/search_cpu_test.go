package neighbors_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
)

func openCPU(t *testing.T) *engine.Device {
	dev := must(engine.Open(t.Context(), engine.Options{Device: "cpu"}))
	t.Cleanup(func() { must(0, dev.Close()) })
	return dev
}

// eachInstructionSet runs a test with the assembly, where there is any, and with its twins in Go.
func eachInstructionSet(t *testing.T, run func(t *testing.T)) {
	if cpu.X86.HasAVX2 {
		t.Run("AVX2", run)
		cpu.X86.HasAVX2 = false
		defer func() { cpu.X86.HasAVX2 = true }()
	}
	t.Run("plain", run)
}

// rankNear is rankAll for one query, up to its MostK nearest, and counts the points within a radius.
func rankNear(points []geom.Vec3, q geom.Vec3, radius float64) (best []pair, within int) {
	for row, p := range points {
		if !isFinite(p) || !isFinite(q) {
			continue
		}
		d := p.Sub(q)
		rank := pair{float64(d[0]*d[0]) + float64(d[1]*d[1]) + float64(d[2]*d[2]), uint32(row)}
		if rank.square <= radius*radius {
			within++
		}
		if len(best) < neighbors.MostK || rank.square < best[len(best)-1].square {
			at, _ := slices.BinarySearchFunc(best, rank, func(a, b pair) int { return cmp.Or(cmp.Compare(a.square, b.square), cmp.Compare(a.row, b.row)) })
			best = slices.Insert(best, at, rank)[:min(len(best)+1, neighbors.MostK)]
		}
	}
	return best, within
}

// Only such a cloud is built on several cores, and has more leaves near a group of queries than one list holds.
func TestFewQueriesOfALargeCloudOnCPU(t *testing.T) {
	const n, radius = 70_000, 0.1
	dev := openCPU(t)
	for name, s := range shapes {
		r := rand.New(rand.NewPCG(5, uint64(len(name))))
		cloud, queries := s.cloud(r, n, 1, false), s.cloud(r, 40, 1, false)
		points, ranked, counts := make([]geom.Vec3, n), make([][]pair, queries.Len()), make([]int, queries.Len())
		for row := range points {
			points[row] = cloud.Point(row)
		}
		for i := range ranked {
			ranked[i], counts[i] = rankNear(points, queries.Point(i), radius)
		}
		ix, asking := build(t, dev, cloud), lend(t, dev, queries)
		t.Run(name, func(t *testing.T) {
			eachInstructionSet(t, func(t *testing.T) {
				for _, search := range []neighbors.Search{{K: 1}, {K: 16}, {K: 30, Radius: 0.04}, {K: neighbors.MostK}} {
					checkSearch(t, ix, asking, ranked, search)
				}
				for _, enough := range []int{3, 200, n} {
					for i, count := range must(must(ix.Count(t.Context(), asking, radius, enough)).Take(t.Context())) {
						if want := min(counts[i], enough); int(count) != want {
							t.Fatalf("query %d counts %d, not %d", i, count, want)
						}
					}
				}
			})
		})
	}
}

func TestGroupsOfQueriesOnCPU(t *testing.T) {
	dev := openCPU(t)
	for name, s := range shapes {
		for _, items := range []int{1, 200} {
			points := s.cloud(rand.New(rand.NewPCG(6, uint64(len(name)))), 700, items, false)
			ix, ranked := build(t, dev, points), rankAll(points, points)
			t.Run(fmt.Sprint(name, items), func(t *testing.T) {
				eachInstructionSet(t, func(t *testing.T) {
					for _, search := range []neighbors.Search{{K: 2}, {K: 25}, {K: neighbors.MostK}, {K: 9, Radius: 0.1}, {Radius: 0.2}, {Radius: 0.7}} {
						checkSearch(t, ix, nil, ranked, search)
					}
				})
			})
		}
	}
}

func TestManyQueriesThatAreNotFiniteFillSeveralTablesOnCPU(t *testing.T) {
	dev, r := openCPU(t), rand.New(rand.NewPCG(7, 8))
	points, queries := shape(uniform).cloud(r, 2, 1, false), shape(func(r *rand.Rand) geom.Vec3 {
		return uniform(r).Scale(1 / float64(r.IntN(2)))
	}).cloud(r, 100_000, 1, false)
	checkSearch(t, build(t, dev, points), lend(t, dev, queries), rankAll(points, queries), neighbors.Search{K: 3})
}
