// Package discs turns points into oriented discs that are wide enough to cover their surface, and fuses those into a volume.
package discs

import (
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/tsdf"
)

// disc is a point's piece of surface. Its lengths are in voxels, and a radius of 0 says nothing.
type disc struct {
	normal [3]float32
	radius float32
}

// A cover is the discs of a cloud that has at most one point in a voxel.
type cover struct {
	points *geom.Cloud
	// A point p lies at origin + p×scale voxels from the volume's origin.
	origin   geom.Vec3
	scale    float64
	discs    []disc
	overhang overhang
}

// overhang is how far a known sample may lie to the side of its discs' weighted centre: so many voxels, plus a share of
// their radius.
type overhang struct{ Voxels, Share float32 }

// leastRadius reaches every corner of the cubes that the surface crosses between the points of two neighbouring voxels.
const leastRadius = 2.5

func (c *cover) place(row int) geom.Vec3 { return c.origin.Add(c.points.Point(row).Scale(c.scale)) }

// depth returns how far a disc reaches along its normal. A wide one may lie further from a curved surface.
func (d disc) depth(truncation float32) float32 {
	return max(leastRadius, truncation*leastRadius/tsdf.DefaultTruncation, d.radius/2)
}

// eachBlock visits the blocks that have a sample within a disc's reach, and a few more.
func (d disc) eachBlock(place geom.Vec3, truncation float32, visit func(tsdf.Block)) {
	const half = (tsdf.Side - 1) / 2.0
	normal := geom.Vec3{float64(d.normal[0]), float64(d.normal[1]), float64(d.normal[2])}
	slab := float64(d.depth(truncation)) + half*(math.Abs(normal[0])+math.Abs(normal[1])+math.Abs(normal[2]))
	var low, high tsdf.Block
	for axis, reach := range d.extent(truncation) {
		low[axis] = int32(math.Ceil(place[axis]-float64(reach))) >> 3
		high[axis] = int32(math.Floor(place[axis]+float64(reach))) >> 3
	}
	for z := low[2]; z <= high[2]; z++ {
		for y := low[1]; y <= high[1]; y++ {
			for x := low[0]; x <= high[0]; x++ {
				centre := geom.Vec3{float64(x)*tsdf.Side + half, float64(y)*tsdf.Side + half, float64(z)*tsdf.Side + half}
				if math.Abs(centre.Sub(place).Dot(normal)) < slab {
					visit(tsdf.Block{x, y, z})
				}
			}
		}
	}
}

// extent returns half of the box around the ellipsoid that a disc reaches.
func (d disc) extent(truncation float32) (half [3]float32) {
	depth := d.depth(truncation)
	for axis, n := range d.normal {
		half[axis] = float32(math.Sqrt(float64(d.radius*d.radius*(1-n*n) + depth*depth*n*n)))
	}
	return half
}
