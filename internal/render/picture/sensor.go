package picture

import (
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
)

// A sensorView is that of the camera whose frames made a mesh. From anywhere else a room might show only its walls' backs.
type sensorView struct{ eye, target geom.Vec3 }

func hasSensor(part *geom.Mesh) bool {
	viewpoint := part.Vertices.Viewpoint
	return part.Len() > 0 && viewpoint != nil && viewpoint.Coordinates == geom.WorldCoordinates
}

// findSensor returns nil unless a mesh that has one takes up most of the scene, and lies before it.
func (s Survey) findSensor(parts []*geom.Mesh) *sensorView {
	const mostOfScene, steepest, central = 0.7, 0.99, 0.9
	index := slices.IndexFunc(parts, hasSensor)
	if index < 0 {
		return nil
	}
	mesh := parts[index]
	pose := mesh.Vertices.Viewpoint.Pose
	forward := pose.Rotation.Transpose()[2].Unit()
	if mesh.Bounds().Size().Length() < mostOfScene*extended(s.core, s.corners).Size().Length() || math.Abs(forward.Dot(s.Up())) > steepest {
		return nil
	}
	var depths []float64
	for row := 0; row < mesh.Vertices.Len(); row += 1 + mesh.Vertices.Len()/outlineSize {
		if ray := mesh.Vertices.Point(row).Sub(pose.Position); ray.Unit().Dot(forward) > central {
			depths = append(depths, ray.Dot(forward))
		}
	}
	if len(depths) == 0 {
		return nil
	}
	slices.Sort(depths)
	return &sensorView{pose.Position, pose.Position.Add(forward.Scale(quantile(depths, 0.5)))}
}
