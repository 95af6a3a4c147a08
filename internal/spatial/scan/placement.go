package scan

import (
	"cmp"
	"errors"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
)

// Placement takes a scan's points to the world.
type Placement struct {
	// Pose is the sensor's in the world, and Sensor its position among the points.
	Pose   geom.Pose
	Sensor geom.Vec3
	// turn takes the points' directions to the world's. It is not needed if they lie there already.
	turn      geom.Mat3
	isInWorld bool
}

// ToWorld places one of the points.
func (p *Placement) ToWorld(point geom.Vec3) geom.Vec3 {
	if p.isInWorld {
		return point
	}
	return p.turn.Apply(point.Sub(p.Sensor)).Add(p.Pose.Position)
}

// Motion is ToWorld as a transform.
func (p *Placement) Motion() geom.Affine {
	if p.isInWorld {
		return geom.Affine{Linear: geom.Identity()}
	}
	return geom.Affine{Linear: p.turn, Translation: p.ToWorld(geom.Vec3{})}
}

var errUnstatedCoordinates = errors.New("it has a viewpoint, but does not say whether that has been applied to its points; " +
	"give --frame world if so, and --frame sensor if not (in Go, Scan.Coordinates)")

// Place goes by the scan's first piece.
func (s Scan) Place(first *geom.Cloud) (*Placement, error) {
	recorded, pose := geom.Viewpoint{Pose: s.Pose}, s.Pose
	if first.Viewpoint != nil {
		recorded = *first.Viewpoint
	}
	if pose == (geom.Pose{}) {
		pose = recorded.Pose
	}
	if pose == (geom.Pose{}) {
		return nil, errors.New("it records no pose, and none is given")
	}
	coordinates := cmp.Or(s.Coordinates, recorded.Coordinates)
	if coordinates == geom.UnstatedCoordinates {
		coordinates = coordinatesByRange(first, recorded.Pose.Position)
	}
	// Beside a given pose, a viewpoint that only turns is taken for the sensor's own axes, as depth cameras write it.
	mayBeApplied := first.Viewpoint != nil && (recorded.Pose.Position != geom.Vec3{} || s.Pose == geom.Pose{})
	switch {
	case coordinates == geom.WorldCoordinates:
		return &Placement{pose, recorded.Pose.Position, pose.Rotation.Mul(recorded.Pose.Rotation.Transpose()), pose == recorded.Pose}, nil
	case coordinates == geom.UnstatedCoordinates && mayBeApplied:
		return nil, errUnstatedCoordinates
	}
	return &Placement{Pose: pose, turn: pose.Rotation}, nil
}

// coordinatesByRange tells whether the attribute "range" is measured from the origin, or from the sensor's position in
// the world. So a sweep is placed rightly even in a format that has no room for a viewpoint.
func coordinatesByRange(cloud *geom.Cloud, position geom.Vec3) geom.Coordinates {
	at := attribute.Find(cloud.Attributes, "range")
	if at < 0 {
		return geom.UnstatedCoordinates
	}
	const samples, tolerance = 64, 1e-3
	ranges, fromOrigin, fromPosition := attribute.Values(cloud.Attributes[at]), true, true
	for i := 0; i < cloud.Len() && len(ranges) == cloud.Len(); i += 1 + cloud.Len()/samples {
		if point, distance := cloud.Point(i), ranges[i]; point.IsFinite() && distance > 0 {
			fromOrigin = fromOrigin && math.Abs(point.Length()-distance) <= tolerance*(distance+10)
			fromPosition = fromPosition && math.Abs(point.Sub(position).Length()-distance) <= tolerance*(distance+10)
		}
	}
	switch {
	case fromOrigin == fromPosition:
		return geom.UnstatedCoordinates
	case fromOrigin:
		return geom.SensorCoordinates
	}
	return geom.WorldCoordinates
}
