package trace

import (
	"math"

	"github.com/voxcast/voxcast/geom"
)

// clip is the box outside which nothing is hit. Rounding must not decide what lies right on a face, so it is a little
// smaller for voxels, which only touch it from outside, and a little larger for triangles, which belong to it.
type clip struct{ grids, meshes geom.Box }

func newClip(box geom.Box, margin float64) *clip {
	by := geom.Vec3{margin, margin, margin}
	return &clip{geom.Box{Min: box.Min.Add(by), Max: box.Max.Sub(by)}, geom.Box{Min: box.Min.Sub(by), Max: box.Max.Add(by)}}
}

// within returns the part of w in which r is inside box, and the axis of the face where that begins, or -1.
func (w window) within(box *geom.Box, r ray) (window, int) {
	enter, leave, axis := ClipRay(box, r.origin, r.direction, float64(w.near), float64(w.far))
	if enter > leave {
		return window{near: 0, far: float32(math.Inf(-1))}, -1
	}
	return window{near: float32(enter), far: float32(leave)}, axis
}

// clippedTo returns the parameters with a box, in a batch whose rays are relative to anchor.
func (p batchParams) clippedTo(box geom.Box, anchor geom.Vec3) batchParams {
	p.Clipped = 1
	for axis := range anchor {
		p.ClipLow[axis], p.ClipHigh[axis] = toFinite32(box.Min[axis]-anchor[axis]), toFinite32(box.Max[axis]-anchor[axis])
	}
	return p
}

// ClipRay narrows a ray's window of t, from near to far, to a box, as clip_window does in wgsl/lib/answers.wgsl.
// If the ray misses the box there, enter is past leave. Axis is that of the face at enter, or -1 if it is near.
func ClipRay(box *geom.Box, origin, direction geom.Vec3, near, far float64) (enter, leave float64, axis int) {
	enter, leave, axis = near, far, -1
	for i, d := range direction {
		first, last := box.Min[i]-origin[i], box.Max[i]-origin[i]
		if d == 0 {
			if first > 0 || last < 0 {
				return math.Inf(1), math.Inf(-1), -1
			}
			continue
		}
		if first, last = first/d, last/d; d < 0 {
			first, last = last, first
		}
		if first > enter {
			enter, axis = first, i
		}
		if last < leave {
			leave = last
		}
	}
	return enter, leave, axis
}
