package rasterize

import (
	"image"
	"math"
)

// Place is where a point lies on a lattice. The low 16 bits of each number are its offset from its cell's edge.
type Place struct{ East, North int64 }

// nowhere is the East of a point that has no cell.
const nowhere = math.MinInt64

// Cell returns the place's cell.
func (p Place) Cell() image.Point { return image.Pt(int(p.East>>offsetBits), int(p.North>>offsetBits)) }

// Places is Locate for as many points, of three coordinates each, as there are places.
func Places[P float32 | float64](l *Lattice, places []Place, points []P) {
	done := 0
	if doubles, ok := any(points[:3*len(places)]).([]float64); ok {
		done = l.placesFast(places, doubles)
	}
	for i := done; i < len(places); i++ {
		if x, y := float64(points[3*i]), float64(points[3*i+1]); l.reaches(x, y) {
			places[i] = Place{l.steps(x), l.steps(y)}
		} else {
			places[i] = Place{East: nowhere}
		}
	}
}
