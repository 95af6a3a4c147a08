package picture

import (
	"testing"

	"github.com/voxcast/voxcast/geom"
)

func TestAFusedMeshIsSeenFromItsFirstCamera(t *testing.T) {
	pose := geom.Pose{Rotation: geom.Mat3{{0, 0, 1}, {0, 1, 0}, {-1, 0, 0}}, Position: geom.Vec3{1, 2, 3}}
	wall := &geom.Mesh{Vertices: *geom.NewCloud([]float64{5, 2, 3, 5, 3, 3, 5, 2, 4}), Triangles: []uint32{0, 1, 2}}
	wall.Vertices.Frame, wall.Vertices.Viewpoint = geom.CameraFrame, &geom.Viewpoint{Pose: pose, Coordinates: geom.WorldCoordinates}
	for x, fromSensor := range map[float64]bool{4.9: true, 50: false} {
		marker := &geom.Mesh{Vertices: *geom.NewCloud([]float64{x, 2, 3, x, 2.1, 3, x, 2, 3.1}), Triangles: []uint32{0, 1, 2}}
		survey := NewSceneSurvey([]*geom.Mesh{marker, wall}, geom.Vec3{})
		eye, target := survey.Viewpoint(DefaultFOV, 1)
		if (eye == pose.Position && target == geom.Vec3{5, 2, 3}) != fromSensor || survey.Up() != (geom.Vec3{0, -1, 0}) {
			t.Errorf("with a marker at %g, the camera looks from %v at %v with %v up", x, eye, target, survey.Up())
		}
		if fromSensor && survey.Sun()[0] > -0.5 {
			t.Errorf("the sun is at %v, and not behind the camera", survey.Sun())
		}
	}
}
