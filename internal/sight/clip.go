package sight

import (
	"math"

	"github.com/voxcast/voxcast/geom"
)

// Clip narrows a ray's window of t, from near to far, to a box, as clip_window does in wgsl/lib/answers.wgsl.
// If the ray misses the box there, enter is past leave. Axis is that of the face at enter, or -1 if it is near.
func Clip(box *geom.Box, origin, direction geom.Vec3, near, far float64) (enter, leave float64, axis int) {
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
