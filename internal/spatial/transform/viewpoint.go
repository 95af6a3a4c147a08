package transform

import "github.com/voxcast/voxcast/geom"

// movedViewpoint takes the sensor along with its points. If those are in its frame, it starts from their origin.
func movedViewpoint(old *geom.Viewpoint, a geom.Affine) *geom.Viewpoint {
	if old == nil {
		return nil
	}
	moved := *old
	if old.Coordinates == geom.SensorCoordinates {
		moved = geom.Viewpoint{Pose: geom.Pose{Rotation: geom.Identity()}, Coordinates: geom.WorldCoordinates}
	}
	// A pose cannot scale, shear or mirror, so only the sensor's x axis and the plane of its x and y follow exactly.
	axes := a.Linear.Mul(moved.Pose.Rotation).Transpose()
	x := axes[0].Unit()
	z := x.Cross(axes[1].Unit()).Unit()
	moved.Pose = geom.Pose{Rotation: geom.Mat3{x, z.Cross(x), z}.Transpose(), Position: a.Linear.Apply(moved.Pose.Position).Add(a.Translation)}
	return &moved
}
