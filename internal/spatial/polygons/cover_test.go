package polygons

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/geom"
)

func star(random *rand.Rand, x, y, radius float64, vertices int) (ring [][2]float64) {
	for i := range vertices {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(vertices))
		r := radius * (0.6 + 0.4*random.Float64())
		ring = append(ring, [2]float64{x + r*cos, y + r*sin})
	}
	return ring
}

func TestSharesAgreeWithSamples(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	overlapping := []geom.Polygon{{star(random, 3, 4, 4, 17), star(random, 3, 4, 1.5, 5)}, {star(random, 7, 3, 3, 9)}}
	index, err := NewIndex(t.Context(), overlapping, geom.Vec3{})
	if err != nil {
		t.Fatal(err)
	}
	const side, samples = 8, 100
	cover, shares, total := NewCover(overlapping, [2]float64{0, side}, 1), make([]float64, side), 0.0
	for row := range side {
		total += cover.Row(row, shares)
		for column, share := range shares {
			want := 0.0
			for i := range samples * samples {
				if index.Contains(float64(column)+(float64(i%samples)+0.5)/samples, float64(side-row)-(float64(i/samples)+0.5)/samples) {
					want += 1.0 / (samples * samples)
				}
			}
			if total += share; math.Abs(share-want) > 0.01 {
				t.Errorf("cell %d,%d has the share %g, and %g of the samples", column, row, share, want)
			}
		}
	}
	if area := cover.Area(0, side); math.Abs(total/area-1) > 1e-3 {
		t.Errorf("the rows add up to %g, and the area is %g", total, area)
	}
}

func TestAPolygonWithinACellHasItsExactArea(t *testing.T) {
	shares := make([]float64, 3)
	NewCover([]geom.Polygon{{{{12.5, 1.01}, {12.75, 1.02}, {12.5, 1.03}}}}, [2]float64{10, 2}, 2).Row(0, shares)
	if want := 0.25 * 0.02 / 2 / 4; shares[0] != 0 || shares[2] != 0 || math.Abs(shares[1]/want-1) > 1e-9 {
		t.Errorf("got %v, want %g in the middle", shares, want)
	}
}

func TestHull(t *testing.T) {
	got := Hull([][2]float64{{1, 1}, {2, 2}, {0, 0}, {1, 0}, {2, 0}, {0, 2}, {0, 2}, {0, 1}})
	if want := [][2]float64{{0, 0}, {2, 0}, {2, 2}, {0, 2}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if line := Hull([][2]float64{{0, 0}, {1, 1}, {2, 2}}); len(line) != 2 {
		t.Errorf("a line has the hull %v", line)
	}
}
