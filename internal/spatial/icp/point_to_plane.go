package icp

import "math"

// pointToPlane counts only the offset along the target's normal (Chen and Medioni, 1992).
func pointToPlane(p *pair) symmetric { return outer(p.targetNormal, p.targetNormal) }

func planeDistance(p *pair) float64 { return math.Abs(p.offset.Dot(p.targetNormal)) }
