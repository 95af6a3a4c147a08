package bvh

import (
	"math"

	"github.com/voxcast/voxcast/geom"
)

// capsulePadding, times the reach of a ray's origin and of a capsule, covers the rounding of passes and of the triangle
// test, which together come to less than 80 × 2^-24.
const capsulePadding = 0x1p-17

// capsule holds what lies within radius of a segment. It bounds long thin triangles that lie side by side,
// whichever way they point, as no box does.
type capsule struct {
	ends   [2]geom.Vec3
	radius float64
}

// capsuleNode is a second bound for each child of a wide node. Rays take it as endless, since the box cuts off its ends.
type capsuleNode struct {
	center, axis                [3][fanOut]float32
	radius, padding, halfLength [fanOut]float32
}

// longestEdge returns the way along a triangle, in either sense.
func (t *Triangle) longestEdge() (x, y, z float64) {
	longest := -1.0
	for i := range 3 {
		ex, ey, ez := t.corners[i].from(&t.corners[(i+1)%3])
		if squared := ex*ex + ey*ey + ez*ez; squared > longest {
			x, y, z, longest = ex, ey, ez, squared
		}
	}
	return x, y, z
}

// bundle gathers balls, and the direction in which they mostly lie, to fit a capsule around them.
type bundle struct {
	x, y, z float64
	balls   [3 * fanOut]struct{ x, y, z, radius float64 }
	count   int
}

func (b *bundle) pull(x, y, z float64) {
	sense := math.Copysign(1, b.x*x+b.y*y+b.z*z)
	b.x, b.y, b.z = b.x+sense*x, b.y+sense*y, b.z+sense*z
}

func (b *bundle) add(x, y, z, radius float64) {
	ball := &b.balls[b.count]
	ball.x, ball.y, ball.z, ball.radius = x, y, z, radius
	b.count++
}

func capsuleOfTriangles(triangles []Triangle) capsule {
	var b bundle
	for i := range triangles {
		b.pull(triangles[i].longestEdge())
		for _, c := range &triangles[i].corners {
			b.add(float64(c[0]), float64(c[1]), float64(c[2]), 0)
		}
	}
	return b.fit()
}

func capsuleOfCapsules(capsules []capsule) capsule {
	var b bundle
	for _, n := range capsules {
		along := n.ends[1].Sub(n.ends[0])
		b.pull(along[0], along[1], along[2])
		for _, end := range n.ends {
			b.add(end[0], end[1], end[2], n.radius)
		}
	}
	return b.fit()
}

// fit lays the axis through the middle of the balls, as seen along it.
func (b *bundle) fit() capsule {
	axis := directionOf(geom.Vec3{b.x, b.y, b.z})
	balls, inf := b.balls[:b.count], math.Inf(1)
	first, last, lowX, lowY, lowZ, highX, highY, highZ := inf, -inf, inf, inf, inf, -inf, -inf, -inf
	for i := range balls {
		p := &balls[i]
		along := p.x*axis[0] + p.y*axis[1] + p.z*axis[2]
		p.x, p.y, p.z = p.x-along*axis[0], p.y-along*axis[1], p.z-along*axis[2]
		first, lowX, lowY, lowZ = earlier(first, along), earlier(lowX, p.x-p.radius), earlier(lowY, p.y-p.radius), earlier(lowZ, p.z-p.radius)
		last, highX, highY, highZ = later(last, along), later(highX, p.x+p.radius), later(highY, p.y+p.radius), later(highZ, p.z+p.radius)
	}
	middle, radius := geom.Vec3{(lowX + highX) / 2, (lowY + highY) / 2, (lowZ + highZ) / 2}, 0.0
	middle = middle.Sub(axis.Scale(middle.Dot(axis)))
	for i := range balls {
		x, y, z := balls[i].x-middle[0], balls[i].y-middle[1], balls[i].z-middle[2]
		radius = later(radius, math.Sqrt(x*x+y*y+z*z)+balls[i].radius)
	}
	return capsule{[2]geom.Vec3{middle.Add(axis.Scale(first)), middle.Add(axis.Scale(last))}, radius}
}

// directionOf returns a unit vector, even for a vector without length.
func directionOf(v geom.Vec3) geom.Vec3 {
	if length := v.Length(); length > 0 {
		return v.Scale(1 / length)
	}
	return geom.Vec3{1, 0, 0}
}

func (n *capsuleNode) set(child int, around *capsule) {
	a, b := narrow(around.ends[0]), narrow(around.ends[1])
	along := around.ends[1].Sub(around.ends[0])
	for i, share := range directionOf(along) {
		n.center[i][child], n.axis[i][child] = (a[i]+b[i])/2, float32(share)
	}
	n.radius[child], n.halfLength[child] = float32(around.radius), float32(along.Length()/2)
	n.padding[child] = capsulePadding * (max(a.reach(), b.reach()) + n.radius[child])
}

// squaredDistance is at most that from p to anything in a child.
func (n *capsuleNode) squaredDistance(i int, p *geom.Vec3) float64 {
	x, y, z := p[0]-float64(n.center[0][i]), p[1]-float64(n.center[1][i]), p[2]-float64(n.center[2][i])
	ax, ay, az, half := float64(n.axis[0][i]), float64(n.axis[1][i]), float64(n.axis[2][i]), float64(n.halfLength[i])
	along := max(-half, min(x*ax+y*ay+z*az, half))
	x, y, z = x-along*ax, y-along*ay, z-along*az
	gap := max(math.Sqrt(x*x+y*y+z*z)*(1-0x1p-48)-float64(n.radius[i]+n.padding[i]), 0)
	return gap * gap
}

// passes reports whether a ray's line goes by a child's capsule, as seen across both. The conversions forbid fusing.
func (r *ray) passes(n *capsuleNode, i int) bool {
	x := float32(r.heading[1]*n.axis[2][i]) - float32(r.heading[2]*n.axis[1][i])
	y := float32(r.heading[2]*n.axis[0][i]) - float32(r.heading[0]*n.axis[2][i])
	z := float32(r.heading[0]*n.axis[1][i]) - float32(r.heading[1]*n.axis[0][i])
	gap := float32(x*(r.origin[0]-n.center[0][i])) + float32(y*(r.origin[1]-n.center[1][i])) + float32(z*(r.origin[2]-n.center[2][i]))
	length := float32(math.Sqrt(float64(float32(x*x) + float32(y*y) + float32(z*z))))
	return max(gap, -gap) > float32(length*n.radius[i])+(r.capsuleMargin+n.padding[i])
}
