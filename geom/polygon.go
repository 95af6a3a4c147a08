package geom

import (
	"errors"
	"fmt"
	"math"
)

// Polygon is an area in x and y: an outer ring of vertices, and then a ring for each hole. A ring may run either way,
// and need not end in its first vertex again.
type Polygon [][][2]float64

// Validate reports a polygon without rings, a ring of under three vertices, or a coordinate beyond ±1e30.
func (p Polygon) Validate() error {
	if len(p) == 0 {
		return errors.New("the polygon has no ring")
	}
	for i, ring := range p {
		vertices := len(ring)
		if vertices > 1 && ring[0] == ring[vertices-1] {
			vertices--
		}
		if vertices < 3 {
			return fmt.Errorf("ring %d needs at least 3 vertices, but has %d", i+1, vertices)
		}
		for _, vertex := range ring {
			if !(math.Abs(vertex[0]) <= 1e30 && math.Abs(vertex[1]) <= 1e30) {
				return fmt.Errorf("ring %d has the vertex %g,%g; coordinates must lie within ±1e30", i+1, vertex[0], vertex[1])
			}
		}
	}
	return nil
}
