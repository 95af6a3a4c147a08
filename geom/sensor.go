package geom

import (
	"errors"
	"fmt"
)

// Orthographic is a camera whose rays are parallel, as for a height map. They have length 1 and start in its plane.
type Orthographic struct {
	Width, Height int
	// PixelSize is the distance between neighbouring rays.
	PixelSize float64
	// Rotation takes world directions to camera space, the opposite of a Pose's: its rows are right, down and forward.
	Rotation Mat3
	// Eye is the middle of the image, in the world.
	Eye Vec3
}

// Validate reports a camera that cannot make rays.
func (o Orthographic) Validate() error {
	if !(o.PixelSize > 0 && o.PixelSize < 1e30) {
		return fmt.Errorf("the pixel size is %g; it must be a positive number", o.PixelSize)
	}
	return checkSensor(o.Width, o.Height, o.Rotation, o.Eye)
}

// Panorama is a camera that sees in every direction. Columns are evenly spaced in longitude, with forward in the
// middle, and rows in latitude, from straight up to straight down. Its rays have length 1.
type Panorama struct {
	Width, Height int
	// Rotation takes world directions to camera space, the opposite of a Pose's: its rows are right, down and forward.
	Rotation Mat3
	Eye      Vec3
}

// Validate reports a camera that cannot make rays.
func (p Panorama) Validate() error { return checkSensor(p.Width, p.Height, p.Rotation, p.Eye) }

func checkSensor(width, height int, rotation Mat3, position Vec3) error {
	if min(width, height) < 1 || max(width, height) > MaxImageSide {
		return fmt.Errorf("the image is %dx%d; each side must be from 1 to %d pixels", width, height, MaxImageSide)
	}
	if rotation == (Mat3{}) {
		return errors.New("the camera's rotation is all zeros; take one from geom.LookAt, or give geom.Identity to look along z")
	}
	if !position.IsFinite() || !rotation.isFinite() || !rotation.Inverse().isFinite() {
		return errors.New("the camera's position and rotation must be finite, and the rotation invertible")
	}
	return nil
}
