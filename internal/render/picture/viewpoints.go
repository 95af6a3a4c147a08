package picture

import (
	"cmp"

	"github.com/voxcast/voxcast/geom"
)

// Viewpoints returns when each is passed, in seconds, and its pose. Up and fov are as in Pose.
func (p Path) Viewpoints(up geom.Vec3, fov float64) (times []float64, poses []Pose) {
	for _, v := range p.viewpoints {
		times, poses = append(times, v.time), append(poses, Pose{v.eye, v.target, cmp.Or(v.up, up), cmp.Or(v.fov, fov)})
	}
	return times, poses
}
