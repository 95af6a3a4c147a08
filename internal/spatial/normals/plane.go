package normals

import (
	"math"

	"github.com/voxcast/voxcast/geom"
)

// thinnest is the least width, as a share of its length, at which a neighbourhood is no line.
const thinnest = 1e-5

// covariance is a symmetric matrix.
type covariance struct{ xx, xy, xz, yy, yz, zz float64 }

// vec is geom.Vec3 as a struct, which Go keeps in registers.
type vec struct{ x, y, z float64 }

func vecOf(v geom.Vec3) vec       { return vec{v[0], v[1], v[2]} }
func (a vec) plus(b vec) vec      { return vec{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vec) minus(b vec) vec     { return vec{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a vec) times(s float64) vec { return vec{a.x * s, a.y * s, a.z * s} }
func (a vec) dot(b vec) float64   { return a.x*b.x + a.y*b.y + a.z*b.z }
func (a vec) abs() vec            { return vec{math.Abs(a.x), math.Abs(a.y), math.Abs(a.z)} }
func (a vec) unit() vec           { return a.times(1 / math.Sqrt(a.dot(a))) }
func (a vec) cross(b vec) vec {
	return vec{a.y*b.z - a.z*b.y, a.z*b.x - a.x*b.z, a.x*b.y - a.y*b.x}
}

func (c *covariance) apply(v vec) vec {
	return vec{c.xx*v.x + c.xy*v.y + c.xz*v.z, c.xy*v.x + c.yy*v.y + c.yz*v.z, c.xz*v.x + c.yz*v.y + c.zz*v.z}
}

// across returns two axes at right angles to a unit vector and to each other (Duff and others, 2017).
func across(n vec) (u, v vec) {
	sign := math.Copysign(1, n.z)
	a := -1 / (sign + n.z)
	b := n.x * n.y * a
	return vec{1 + sign*n.x*n.x*a, sign * b, -sign * n.x}, vec{b, sign + n.y*n.y*a, -n.y}
}

// distinctAxis returns the eigenvector whose value lies farthest from the two others. That one is well conditioned.
// The trace is 1.
func (c *covariance) distinctAxis() (axis vec, isLongest bool) {
	x, y, z := vec{c.xx - 1.0/3, c.xy, c.xz}, vec{c.xy, c.yy - 1.0/3, c.yz}, vec{c.xz, c.yz, c.zz - 1.0/3}
	spread := math.Sqrt((x.dot(x) + y.dot(y) + z.dot(z)) / 6)
	if spread < 1e-6 {
		return vec{z: 1}, false
	}
	// In units of the spread, the values are the roots of r³ - 3r = determinant.
	determinant := x.dot(y.cross(z)) / (spread * spread * spread)
	size := math.Abs(determinant)
	root := 1.7321 + size*(0.1620-0.0141*size)
	for range 2 {
		root = (2*root*root*root + size) / (3*root*root - 3)
	}
	shift := math.Copysign(root*spread, determinant)
	x.x, y.y, z.z = x.x-shift, y.y-shift, z.z-shift
	axis = x.cross(y)
	if other := y.cross(z); other.dot(other) > axis.dot(axis) {
		axis = other
	}
	if other := z.cross(x); other.dot(other) > axis.dot(axis) {
		axis = other
	}
	return axis.unit(), shift > 0
}

// plane returns the direction of least variance, and that variance's share of the whole. It returns zeros if the points
// are no wider than rounding makes a line, which moves each coordinate by up to so much. wgsl/lib/plane.wgsl is its twin.
func (c covariance) plane(rounding vec) (normal vec, variation float64) {
	trace := c.xx + c.yy + c.zz
	if !(trace > 1e-300 && trace < 1e300) {
		return vec{}, 0
	}
	s := 1 / trace
	c = covariance{c.xx * s, c.xy * s, c.xz * s, c.yy * s, c.yz * s, c.zz * s}
	normal, isLongest := c.distinctAxis()
	u, v := across(normal)
	cu := c.apply(u)
	uu, uv, vv := u.dot(cu), v.dot(cu), v.dot(c.apply(v))
	half := (uu - vv) / 2
	gap := math.Sqrt(half*half + uv*uv)
	wider := u
	if half < 0 {
		wider = u.times(uv).plus(v.times(gap - half)).unit()
	} else if gap > 1e-100 {
		wider = u.times(gap + half).plus(v.times(uv)).unit()
	}
	middle, width := normal.cross(wider), (uu+vv)/2-gap
	if isLongest {
		normal, middle, width = middle, wider, width+2*gap
	}
	if noise := middle.abs().dot(rounding); !(width > thinnest*thinnest+noise*noise*s) {
		return vec{}, 0
	}
	return normal, max(0, normal.dot(c.apply(normal)))
}
