package picture

import "github.com/voxcast/voxcast/geom"

// Sun returns the direction towards a sun that suits the automatic camera, for views that move around the scene.
func (s Survey) Sun() geom.Vec3 {
	forward := s.upright.Transpose().Apply(s.lineOfSight(extended(s.core, s.corners).Size()))
	if s.sensor != nil {
		forward = s.sensor.target.Sub(s.sensor.eye).Unit()
	}
	return s.sunBehind(forward.Cross(s.Up()), forward)
}

// sunBehind shines over a camera's left shoulder, so that shadows fall where it shows them.
func (s Survey) sunBehind(right, forward geom.Vec3) geom.Vec3 {
	up := s.Up()
	if right = right.Sub(up.Scale(up.Dot(right))).Unit(); !right.IsFinite() {
		right = s.upright[0]
	}
	local := geom.Vec3{-0.56, -0.5, 0.66}
	switch {
	case s.frame == geom.CameraFrame:
		local = geom.Vec3{-0.3, -0.8, 0.5} // A depth image has only the sides that face the sensor.
	case forward.Dot(up) < -0.95:
		local = geom.Vec3{-0.5, 0.5, 0.7} // Lit from below, a map's hills look like hollows.
	}
	return geom.Mat3{right, up.Cross(right), up}.Transpose().Apply(local).Unit()
}
