package icp

import (
	"math"

	"github.com/voxcast/voxcast/geom"
)

// These are also in wgsl/icp/step.wgsl.
const (
	// radius is a usual point's distance from the origin, which turns an angle into a length.
	radius = 0.3
	// damping keeps a step finite where nothing holds the source.
	damping = 1e-5
	// A scale follows so many mean residuals, but falls to no less than fastestFall of itself in a step.
	residualsInScale, fastestFall = 5, 0.6
	leastWeight                   = 1e-3
	mostAngle                     = 0.15
	// A step keeps the momentum if its cosine with the last is over sameWay, and it is over slowing of that in length.
	momentum, sameWay, slowing = 0.7, 0.7, 0.2
)

// step moves a track by Gauss-Newton from its sums, narrows its loss, and applies the stopping rule.
func (t *track) step(l *level) {
	weight, scale := float64(t.Sums.Weight), float64(t.Scale)
	if weight < leastWeight {
		t.State = lost
		return
	}
	var hessian matrix
	var downhill twist
	for row, at := 0, 0; row < 6; row++ {
		for column := range row + 1 {
			hessian[row][column] = float64(t.Sums.Hessian[at])/weight + float64(l.Hold[at])
			at++
		}
		hessian[row][row] += damping * [2]float64{radius * radius, 1}[row/3]
		downhill[row] = -float64(t.Sums.Gradient[row]) / weight
	}
	lower := hessian.cholesky()
	step := t.withMomentum(lower.backward(lower.forward(downhill)))
	length := step.length()
	step = step.times(1 / max(1, length/(2*(scale+float64(l.Spacing))), step.angles().Length()/mostAngle))
	t.move(step.angles(), step.shift())
	*(*[3]float32)(t.Last[:]), *(*[3]float32)(t.Last[4:]) = narrow(step.angles()), narrow(step.shift())

	wanted := max(residualsInScale*float64(t.Sums.Residuals)/weight, 2*length, fastestFall*scale, float64(l.LeastScale))
	t.Scale = float32(math.Min(scale, wanted))
	if t.Steps++; length < float64(l.Tolerance)*scale && wanted > 0.9*scale {
		t.State = settled
	}
}

// withMomentum adds some of the last step if this one goes on in the same way. Noisy normals brake a slide along a surface.
func (t *track) withMomentum(step twist) twist {
	dot := func(a, b twist) float64 { return radius*radius*a.angles().Dot(b.angles()) + a.shift().Dot(b.shift()) }
	var last twist
	*(*geom.Vec3)(last[:3]), *(*geom.Vec3)(last[3:]) = widen(t.Last[:]), widen(t.Last[4:])
	if along, before := dot(step, last), dot(last, last); along > sameWay*math.Sqrt(dot(step, step)*before) && along > slowing*before {
		for i := range step {
			step[i] += momentum * last[i]
		}
	}
	return step
}

// length is about how far a step moves a point.
func (t twist) length() float64 { return radius*t.angles().Length() + t.shift().Length() }
