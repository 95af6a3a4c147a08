package trace

import (
	"slices"

	"github.com/voxcast/voxcast/internal/spatial/bvh"
)

// holds reports whether a point is inside.
func (t *insideTest) holds(tree *bvh.Tree, point bvh.Vec) bool {
	votes := 0
	for _, d := range t.directions {
		const far = 2 * bvh.Reach
		crossings := uint32(0)
		tree.Trace(point, vectorAt(d[:], 0).Scale(1/float64(slices.Max(d[:]))), 0, far, true, func(c bvh.Crossing) float32 {
			if c.T >= 0 {
				crossings += 1 - t.byWinding[c.Geometry]
			}
			return far
		})
		votes += int(crossings & 1)
	}
	return (2*votes > len(t.directions)) != (t.winding != nil && t.winding.Encloses(point))
}
