package raycast

import (
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/trace"
)

// Points is a set of query points. Whatever is wrong with them is reported by the query.
type Points struct{ inner trace.Points }

// PointArray returns the points of a float32 or float64 array [...,3]. The array is not copied.
func PointArray(array geom.Array) Points { return Points{trace.PointArray(array)} }

// PointLattice returns evenly spaced points from one corner of a box to the other, of shape [nx,ny,nz].
// On an axis with a count of 1 they lie in the middle.
func PointLattice(box geom.Box, counts [3]int) Points { return Points{trace.PointLattice(box, counts)} }

// Shape returns the shape of the points without their last axis.
func (p Points) Shape() []int { return p.inner.Shape() }
