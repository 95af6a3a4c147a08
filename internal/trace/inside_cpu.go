package trace

import (
	"math"
	"slices"

	"github.com/voxcast/voxcast/internal/spatial/bvh"
)

// holds reports whether a point is inside, given the turns that sheets add.
func (t *insideTest) holds(tree *bvh.Tree, point bvh.Vec, turns int32) bool {
	if t.bodies == nil {
		return t.isOdd(tree, point)
	}
	var odd int32
	if t.closed != nil {
		tree.Above(point, func(triangle *bvh.Triangle, facing int32) {
			weight := t.closed[tree.Splits[triangle.Geometry]+triangle.Primitive]
			turns, odd = turns+facing*(weight>>1), odd^(weight&1)
		})
	}
	return t.encloses(point, turns+odd)
}

// encloses adds the turns of the bodies with holes to the whole ones of the others.
func (b *bodies) encloses(point bvh.Vec, turns int32) bool {
	return math.Abs(float64(turns)+b.holed.Turns(point)) > 0.5
}

func (t *insideTest) isOdd(tree *bvh.Tree, point bvh.Vec) bool {
	votes := 0
	for _, d := range t.directions {
		const far = 2 * bvh.Reach
		crossings := 0
		tree.Trace(point, vectorAt(d[:], 0).Scale(1/float64(slices.Max(d[:]))), 0, far, true, func(c bvh.Crossing) float32 {
			if c.T >= 0 {
				crossings++
			}
			return far
		})
		votes += crossings & 1
	}
	return 2*votes > len(t.directions)
}
