package geom

import (
	"errors"
	"math"
)

// Pose places a sensor in the world.
type Pose struct {
	// Rotation takes the sensor's directions to the world's.
	Rotation Mat3
	Position Vec3
}

// Apply takes a point from the sensor's coordinates to the world's.
func (p Pose) Apply(v Vec3) Vec3 { return p.Rotation.Apply(v).Add(p.Position) }

// Validate reports a pose that is not a rigid motion. It allows for numbers that were rounded to a few digits.
func (p Pose) Validate() error {
	if !p.Position.IsFinite() || !p.Rotation.isFinite() {
		return errors.New("the pose must be finite")
	}
	const tolerance = 0.02
	for axis, row := range p.Rotation.Mul(p.Rotation.Transpose()) {
		row[axis]--
		if !(math.Abs(row[0])+math.Abs(row[1])+math.Abs(row[2]) <= tolerance) {
			return errors.New("the pose's 3x3 part is not a rotation; its rows must be perpendicular and of length 1")
		}
	}
	return nil
}
