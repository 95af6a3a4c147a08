// Package survey measures a cloud along a line or within an outline that someone has drawn on it.
//
// It reads only the points around the shape, in pieces, and its results do not depend on their order.
package survey

import (
	"errors"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// MostVertices is the limit for a line or an outline.
const MostVertices = 256

// Points returns the finite points of a cloud that lie in a region, in any order.
type Points func(record.Region) geom.Source

// plan turns positions so that up is z. It leaves them exactly as they are if it is that already.
type plan struct{ geom.Mat3 }

func planOf(up geom.Vec3) plan {
	up = up.Unit()
	east := geom.Vec3{1, 0, 0}
	if math.Abs(up[0]) > 0.9 {
		east = geom.Vec3{0, 1, 0}
	}
	north := up.Cross(east).Unit()
	return plan{geom.Mat3{north.Cross(up), north, up}}
}

// flat returns a position as seen from above.
func (p plan) flat(point geom.Vec3) [2]float64 {
	return [2]float64{p.Mat3[0].Dot(point), p.Mat3[1].Dot(point)}
}

// trace returns the vertices of a drawn shape as seen from above, without those that repeat the one before.
func (p plan) trace(vertices []geom.Vec3) (flat [][2]float64, _ error) {
	if len(vertices) > MostVertices {
		return nil, fmt.Errorf("the shape has %d points; draw at most %d", len(vertices), MostVertices)
	}
	for _, vertex := range vertices {
		if !(vertex.Length() <= 1e30) {
			return nil, errors.New("the shape has a point beyond 1e30; draw it on the data")
		}
		if place := p.flat(vertex); len(flat) == 0 || place != flat[len(flat)-1] {
			flat = append(flat, place)
		}
	}
	return flat, nil
}

// shadow returns a rectangle around a box as seen from above. The box may be infinite.
func (p plan) shadow(box geom.Box) (r rectangle) {
	for side := range 2 {
		for axis, step := range p.Mat3[side] {
			if step != 0 {
				a, b := step*box.Min[axis], step*box.Max[axis]
				r.low[side], r.high[side] = r.low[side]+min(a, b), r.high[side]+max(a, b)
			}
		}
	}
	return r
}

type rectangle struct{ low, high [2]float64 }

func rectangleOf(places [][2]float64) rectangle {
	r := rectangle{places[0], places[0]}
	for _, place := range places {
		for side, value := range place {
			r.low[side], r.high[side] = min(r.low[side], value), max(r.high[side], value)
		}
	}
	return r
}

func (r rectangle) grown(by float64) rectangle {
	return rectangle{[2]float64{r.low[0] - by, r.low[1] - by}, [2]float64{r.high[0] + by, r.high[1] + by}}
}

func (r rectangle) meets(other rectangle) bool {
	return r.low[0] <= other.high[0] && r.low[1] <= other.high[1] && other.low[0] <= r.high[0] && other.low[1] <= r.high[1]
}

func (r rectangle) holds(other rectangle) bool {
	return r.low[0] <= other.low[0] && r.low[1] <= other.low[1] && other.high[0] <= r.high[0] && other.high[1] <= r.high[1]
}

// rounded keeps so many decimals, which may be negative.
func rounded(value float64, decimals int) float64 {
	if decimals < 0 {
		return math.Round(value/math.Pow10(-decimals)) * math.Pow10(-decimals)
	}
	return math.Round(value*math.Pow10(decimals)) / math.Pow10(decimals)
}

// decimalsOf returns the place of a positive number's first digit: 2 for 0.03.
func decimalsOf(value float64) int { return -int(math.Floor(math.Log10(value))) }
