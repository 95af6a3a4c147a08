package icp

import "github.com/voxcast/voxcast/geom"

// A pair is a point of the source, where its track has put it, and the nearest of the target. A normal may be zero.
type pair struct {
	point, normal geom.Vec3
	// offset leads from the target to the point.
	offset, targetNormal geom.Vec3
}

// symmetric is a matrix as xx, yy, zz, xy, xz and yz.
type symmetric [6]float64

func (m *symmetric) apply(v geom.Vec3) geom.Vec3 {
	return geom.Vec3{m[0]*v[0] + m[3]*v[1] + m[4]*v[2], m[3]*v[0] + m[1]*v[1] + m[5]*v[2], m[4]*v[0] + m[5]*v[1] + m[2]*v[2]}
}

// outer returns the symmetric part of a times b transposed.
func outer(a, b geom.Vec3) symmetric {
	return symmetric{a[0] * b[0], a[1] * b[1], a[2] * b[2], (a[0]*b[1] + a[1]*b[0]) / 2, (a[0]*b[2] + a[2]*b[0]) / 2, (a[1]*b[2] + a[2]*b[1]) / 2}
}

// weigh returns the matrix by which a pair's offset is squared, the residual, and the pair's weight.
func (t term) weigh(p *pair, scale, spacing float64) (information symmetric, residual, weight float64) {
	switch t {
	case inlierTerm:
		return pointToPoint(), p.offset.Length(), 1
	case pointTerm:
		information, residual = pointToPoint(), p.offset.Length()
	case gicpTerm:
		information, residual = generalized(p), planeDistance(p)
	case shapeTerm:
		information, residual = sharedShape(p), planeDistance(p)
	case motionTerm:
		information, residual = pointToPoint(), planeDistance(p)
	default:
		information, residual = pointToPlane(p), planeDistance(p)
	}
	return information, residual, gemanMcClure(residual, scale) * trust(p, spacing)
}
