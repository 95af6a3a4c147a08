package cloud_test

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/tensor"
)

// flawed is a survey in which some points are withheld and some are not finite, as a batch if it has several items.
func flawed(seed uint64, n, items int) *geom.Cloud {
	c := survey(seed, n, mapOffset)
	c.Attributes = append(c.Attributes, column("classification_flags", tabulate(n, func(i int) uint8 { return uint8(i % 50 / 45 * 4) })...))
	for row := 7; row < n; row += 101 {
		c.Points.Data.([]float64)[3*row+1] = math.NaN()
	}
	if items > 1 {
		c.RowSplits = tabulate(items+1, func(item int) int64 { return int64(n * item * item / (items * items)) })
	}
	return c
}

// bruteForce is the oracle for flawed clouds.
func bruteForce(points, queries *geom.Cloud, s cloud.Search) *cloud.Neighbors {
	isUsable := func(c *geom.Cloud, row int) bool { return row%50 < 45 && !math.IsNaN(c.Point(row)[1]) }
	itemOf := func(c *geom.Cloud, row int) int {
		item, _ := slices.BinarySearch(c.RowSplits, int64(row+1))
		return item
	}
	want := &cloud.Neighbors{Indices: []int32{}, SquaredDistances: []float64{}, RowSplits: []int64{0}}
	for query := range queries.Len() {
		squares := tabulate(points.Len(), func(row int) float64 {
			d := points.Point(row).Sub(queries.Point(query))
			return float64(d[0]*d[0]) + float64(d[1]*d[1]) + float64(d[2]*d[2])
		})
		rows := rowsWhere(points.Len(), func(row int) bool {
			return (s.Radius == 0 || squares[row] <= s.Radius*s.Radius) && isUsable(points, row) && isUsable(queries, query) &&
				(points.RowSplits == nil || itemOf(points, row) == itemOf(queries, query))
		})
		slices.SortFunc(rows, func(a, b int32) int { return cmp.Or(cmp.Compare(squares[a], squares[b]), cmp.Compare(a, b)) })
		for _, row := range rows[:min(len(rows), cmp.Or(s.K, len(rows)))] {
			want.Indices, want.SquaredDistances = append(want.Indices, row), append(want.SquaredDistances, squares[row])
		}
		want.RowSplits = append(want.RowSplits, int64(len(want.Indices)))
	}
	return want
}

func requireNeighbors(t *testing.T, what string, got, want *cloud.Neighbors) {
	t.Helper()
	if !slices.Equal(got.RowSplits, want.RowSplits) || !slices.Equal(got.Indices, want.Indices) || !slices.Equal(got.SquaredDistances, want.SquaredDistances) {
		t.Errorf("%s: the %d neighbours differ from the %d of brute force", what, len(got.Indices), len(want.Indices))
	}
}

// The first item has fewer points than the search asks for.
func TestEveryFormOfASearchEqualsBruteForce(t *testing.T) {
	points, others := flawed(1, 900, 9), flawed(2, 400, 9)
	for _, s := range []cloud.Search{{K: 16}, {Radius: 0.04}, {K: 5, Radius: 3}} {
		wants := map[geom.Source]*cloud.Neighbors{nil: bruteForce(points, points, s), others: bruteForce(points, others, s)}
		devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
			ctx, index := onDevice(t, dev, "search"), closeAtEnd(t, must(cloud.NewIndex(t.Context(), dev, points)))
			for queries, want := range wants {
				found := closeAtEnd(t, must(index.Find(ctx, queries, s)))
				requireNeighbors(t, "on the device", &cloud.Neighbors{
					Indices: must(found.Indices.Read(ctx)), SquaredDistances: must(found.SquaredDistances.Read(ctx)), RowSplits: must(found.RowSplits.Read(ctx)),
				}, want)
				requireNeighbors(t, "on the host", must(index.FindHost(ctx, queries, s)), want)
				requireNeighbors(t, "in pieces", must(index.FindHost(outofcore.WithMostRows(ctx, 2000), queries, s)), want)
				if s.K > 0 {
					continue
				}
				counts := must(closeAtEnd(t, must(index.Count(ctx, queries, s.Radius))).Read(ctx))
				if !slices.Equal(counts, tabulate(len(want.RowSplits)-1, func(i int) int32 { return int32(want.RowSplits[i+1] - want.RowSplits[i]) })) {
					t.Error("the counts are not the lengths of the lists")
				}
			}
		})
	}
}

func TestAnIndexOutlivesItsSourceAndAnswersTensors(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		ctx, xyz := t.Context(), []float32{0, 0, 0, 5, 0, 0}
		index := must(cloud.NewIndex(ctx, dev, geom.NewCloud(xyz)))
		clear(xyz)
		queries := closeAtEnd(t, must(tensor.NewCloud(ctx, closeAtEnd(t, must(tensor.From(ctx, dev, []float32{4, 0, 0}, 1, 3))), nil)))
		found := closeAtEnd(t, must(index.Find(ctx, queries, cloud.Search{K: 16})))
		if err := errors.Join(index.Close(), index.Close()); err != nil {
			t.Fatal(err)
		}
		if sum := must(closeAtEnd(t, must(tensor.Sum(ctx, found.SquaredDistances))).Read(ctx)); sum[0] != 1+16 {
			t.Errorf("the squares sum to %v", sum)
		}
		for _, index := range []*cloud.Index{index, nil, {}} {
			_, finding := index.Find(ctx, nil, cloud.Search{K: 1})
			_, reading := index.FindHost(ctx, nil, cloud.Search{K: 1})
			if _, counting := index.Count(ctx, nil, 1); !errors.Is(finding, engine.ErrClosed) || !errors.Is(reading, engine.ErrClosed) || !errors.Is(counting, engine.ErrClosed) {
				t.Errorf("a closed index gave %v, %v and %v", finding, reading, counting)
			}
		}
	})
}

func TestSearchesOfNothingAndBadOnes(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		ctx, none, one := t.Context(), geom.NewCloud[float32](nil), geom.NewCloud([]float32{1, 2, 3})
		for points, queries := range map[*geom.Cloud]*geom.Cloud{none: one, one: none} {
			index := closeAtEnd(t, must(cloud.NewIndex(ctx, dev, points)))
			for _, s := range []cloud.Search{{K: 16}, {Radius: 1}} {
				requireNeighbors(t, "nothing", must(index.FindHost(ctx, queries, s)), &cloud.Neighbors{RowSplits: make([]int64, queries.Len()+1)})
			}
			for _, s := range []cloud.Search{{}, {K: -1}, {K: 257}, {Radius: math.NaN()}} {
				if _, err := index.FindHost(ctx, queries, s); err == nil {
					t.Errorf("%+v was taken", s)
				}
			}
			if _, err := index.FindHost(ctx, flawed(1, 10, 2), cloud.Search{K: 1}); err == nil || !strings.Contains(err.Error(), "2 items") {
				t.Errorf("a batch of queries gave %v", err)
			}
		}
	})
}

func TestARadiusThatFindsTooManyIsRefusedWithOneThatFits(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	points, advice := geom.NewCloud(tabulate(3*3000, func(int) float32 { return random.Float32() })), regexp.MustCompile(`room for ([\d,]+); a radius of (\S+) would fit`)
	devicetest.Each(t, func(t *testing.T, like *engine.Device) {
		dev := open(t, engine.Options{Device: like.Info().ID, Memory: 6 << 20, HostMemory: 64 << 20})
		ctx, index := t.Context(), closeAtEnd(t, must(cloud.NewIndex(t.Context(), dev, points)))
		for name, find := range map[string]func(cloud.Search) error{
			"Find": func(s cloud.Search) error {
				found, err := index.Find(ctx, nil, s)
				return errors.Join(err, found.Close())
			},
			"FindHost": func(s cloud.Search) error {
				_, err := index.FindHost(ctx, nil, s)
				return err
			},
		} {
			err := find(cloud.Search{Radius: 1e30})
			if !errors.Is(err, engine.ErrTooLarge) || !advice.MatchString(err.Error()) {
				t.Fatalf("%s gave %v", name, err)
			}
			said := advice.FindStringSubmatch(strings.ReplaceAll(err.Error(), ",", ""))
			room, radius, pairs := must(strconv.Atoi(said[1])), must(strconv.ParseFloat(said[2], 64)), 0
			for _, count := range must(closeAtEnd(t, must(index.Count(ctx, nil, radius))).Read(ctx)) {
				pairs += int(count)
			}
			if pairs < room/2 || pairs > room {
				t.Errorf("%s: %v; that finds %d", name, err, pairs)
			}
			if name == "Find" && devicetest.GPU(dev) != nil {
				if fitting, double := find(cloud.Search{Radius: radius}), find(cloud.Search{Radius: 2 * radius}); fitting != nil || !errors.Is(double, engine.ErrTooLarge) {
					t.Errorf("the radius %g gave %v, and twice that %v", radius, fitting, double)
				}
			}
		}
		copies := closeAtEnd(t, must(cloud.NewIndex(ctx, dev, geom.NewCloud(make([]float32, 3*3000)))))
		if _, err := copies.FindHost(ctx, nil, cloud.Search{Radius: 1}); !errors.Is(err, engine.ErrTooLarge) || !strings.Contains(err.Error(), "coincide") {
			t.Errorf("copies of one point gave %v", err)
		}
	})
}

func TestTheHostGetsListsThatAGPUHasNoRoomFor(t *testing.T) {
	points, s := survey(5, 30_000, mapOffset), cloud.Search{K: 16}
	want := must(closeAtEnd(t, must(cloud.NewIndex(t.Context(), cpu(t), points))).FindHost(t.Context(), nil, s))
	dev := open(t, engine.Options{Device: devicetest.Fresh(t).Info().ID, Memory: 6 << 20})
	index := closeAtEnd(t, must(cloud.NewIndex(t.Context(), dev, points)))
	if _, err := index.Find(t.Context(), nil, s); !errors.Is(err, engine.ErrTooLarge) {
		t.Errorf("on the device it gave %v", err)
	}
	requireNeighbors(t, "on the host", must(index.FindHost(onDevice(t, dev, "search"), nil, s)), want)
}
