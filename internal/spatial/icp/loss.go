package icp

import "math"

// gemanMcClure returns the weight of a residual, which falls to a quarter at the scale.
func gemanMcClure(residual, scale float64) float64 {
	share := scale * scale / (scale*scale + residual*residual)
	return share * share
}

// trust is low for a pair whose normals disagree, or whose point lies beside the target rather than over it, as those
// beyond its edge do.
func trust(p *pair, spacing float64) float64 {
	cosine, across := p.normal.Dot(p.targetNormal), p.offset.Dot(p.targetNormal)
	beside := max(0, p.offset.Dot(p.offset)-across*across)
	return cosine * cosine * cosine * cosine * gemanMcClure(math.Sqrt(beside), math.Sqrt(4*spacing*spacing+across*across)+1e-6)
}
