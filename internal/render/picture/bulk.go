package picture

import "github.com/voxcast/voxcast/geom"

// Bulk returns the box, in the world, of the meshes and of the clouds without their outliers.
func (s Survey) Bulk() geom.Box {
	box, toWorld := geom.EmptyBox(), s.upright.Transpose()
	for _, points := range [][]geom.Vec3{s.outline, s.corners} {
		for _, p := range points {
			box = box.Extend(toWorld.Apply(p))
		}
	}
	return box
}
