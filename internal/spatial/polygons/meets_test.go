package polygons

import (
	"math/rand/v2"
	"testing"

	"github.com/voxcast/voxcast/geom"
)

func TestABoxMeetsPolygonsIfAnyOfItsPointsDoes(t *testing.T) {
	random, missed := rand.New(rand.NewPCG(1, 2)), 0
	corner := func() [2]float64 { return [2]float64{float64(random.IntN(20)), float64(random.IntN(20))} }
	for range 200 {
		polygon := geom.Polygon{{corner(), corner(), corner(), corner()}, {corner(), corner(), corner()}}
		index, err := NewIndex(t.Context(), []geom.Polygon{polygon}, geom.Vec3{})
		if err != nil {
			t.Fatal(err)
		}
		for range 20 {
			low := corner()
			box := geom.Box{Min: geom.Vec3{low[0], low[1]}, Max: geom.Vec3{low[0] + float64(random.IntN(5)), low[1] + float64(random.IntN(5))}}
			if index.Meets(box) {
				continue
			}
			missed++
			for x := box.Min[0]; x <= box.Max[0]; x += 0.25 {
				for y := box.Min[1]; y <= box.Max[1]; y += 0.25 {
					if index.Contains(x, y) {
						t.Fatalf("%v has %v,%v, but does not meet %v", polygon, x, y, box)
					}
				}
			}
		}
	}
	if missed < 1500 {
		t.Errorf("only %d boxes were found to lie outside", missed)
	}
}
