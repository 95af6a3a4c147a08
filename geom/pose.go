package geom

import (
	"errors"
	"math"
)

// Pose places a sensor in the world.
type Pose struct {
	// Rotation takes the sensor's directions to the world's, so its columns are the sensor's axes. Use Identity for none.
	Rotation Mat3
	// Position is the sensor's origin, in the world.
	Position Vec3
}

// Apply takes a point from the sensor's coordinates to the world's.
func (p Pose) Apply(v Vec3) Vec3 { return p.Rotation.Apply(v).Add(p.Position) }

// Validate reports a pose that is not a rigid motion. It allows for numbers that were rounded to a few digits.
func (p Pose) Validate() error {
	if !p.Position.IsFinite() || !p.Rotation.isFinite() {
		return errors.New("the pose must be finite")
	}
	if p.Rotation == (Mat3{}) {
		return errors.New("the pose's rotation is all zeros; for a sensor that is not turned, give the identity (geom.Identity)")
	}
	const tolerance = 0.02
	for axis, row := range p.Rotation.Mul(p.Rotation.Transpose()) {
		row[axis]--
		if !(math.Abs(row[0])+math.Abs(row[1])+math.Abs(row[2]) <= tolerance) {
			return errors.New("the pose's 3x3 part is not a rotation; its rows must be perpendicular and of length 1")
		}
	}
	if p.Rotation[0].Cross(p.Rotation[1]).Dot(p.Rotation[2]) < 0 {
		return errors.New("the pose's 3x3 part is a mirror image, not a rotation; its axes must be right-handed")
	}
	return nil
}
