package polygons

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/geom"
)

func TestEdgesMayTouchButNotCross(t *testing.T) {
	square := [][2]float64{{0, 0}, {4, 0}, {4, 4}, {0, 4}, {0, 0}}
	for want, polygon := range map[string]geom.Polygon{
		"":                    {square, {{0, 2}, {2, 1}, {2, 3}}},
		"itself near 2,2;":    {{{0, 0}, {4, 4}, {4, 0}, {0, 4}}},
		"itself near 2,0;":    {square, {{2, -1}, {2, 1}, {0, 0}}},
		"at least 3 vertices": {square[:2]},
	} {
		if err := CheckSimple(t.Context(), []geom.Polygon{{square}, polygon}); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRingsAsFilesHaveThemAreSimple(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	all := []geom.Polygon{
		{{{0, 0}, {0, 0}, {4, 0}, {4, 0}, {4, 4}, {0, 4}, {0, 0}, {0, 0}}},
		{{{0, 0}, {4, 0}, {4, 4}, {6, 7}, {4, 4}, {0, 4}}},
		{{{0, 0}, {9, 0}, {9, 9}, {0, 9}, {0, 0}, {3, 3}, {3, 6}, {6, 3}, {3, 3}}},
	}
	for range 100 { // The hole touches a slanting edge, as nearly as floats can.
		along := 0.2 + 0.6*random.Float64()
		at := func(x, y float64) [2]float64 { return [2]float64{500000.13 + x, 4000000.37 + y} }
		all = append(all, geom.Polygon{{at(0, 0), at(70, 30), at(0, 90)}, {at(70*along, 30*along), at(20, 40), at(10, 40)}})
	}
	if err := CheckSimple(t.Context(), all); err != nil {
		t.Error(err)
	}
}

func TestCrossingsAreThoseOfAllPairs(t *testing.T) {
	random, crossed := rand.New(rand.NewPCG(3, 4)), 0
	const trials = 20_000
	for range trials {
		ring := spikyRing(random, 4+random.IntN(12), 5)
		ring[random.IntN(len(ring))] = [2]float64{8*random.Float64() - 4, 8*random.Float64() - 4}
		for i, v := range ring {
			ring[i] = [2]float64{math.Round(v[0]), math.Round(v[1])}
		}
		turn := func(a, b, c [2]float64) float64 { return (b[0]-a[0])*(c[1]-a[1]) - (b[1]-a[1])*(c[0]-a[0]) }
		want := false
		for i, a := range ring {
			for k, c := range ring {
				b, d := ring[(i+1)%len(ring)], ring[(k+1)%len(ring)]
				want = want || turn(a, b, c)*turn(a, b, d) < 0 && turn(c, d, a)*turn(c, d, b) < 0
			}
		}
		if err := CheckSimple(t.Context(), []geom.Polygon{{ring}}); (err != nil) != want {
			t.Fatalf("%v: got %v, want a crossing: %t", ring, err, want)
		}
		if want {
			crossed++
		}
	}
	if crossed < trials/5 || crossed > trials*4/5 {
		t.Errorf("%d of the rings cross", crossed)
	}
}

// spikyRing has long spikes, so that most of its edges lie beside each other along any axis.
func spikyRing(random *rand.Rand, vertices int, radius float64) (ring [][2]float64) {
	for i := range vertices {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(vertices))
		r := radius * (1 - 0.9*random.Float64())
		ring = append(ring, [2]float64{r * cos, r * sin})
	}
	return ring
}

func BenchmarkCheckSimple(b *testing.B) {
	polygons := []geom.Polygon{{spikyRing(rand.New(rand.NewPCG(5, 6)), 100_000, 1000)}}
	for b.Loop() {
		if err := CheckSimple(b.Context(), polygons); err != nil {
			b.Fatal(err)
		}
	}
}
