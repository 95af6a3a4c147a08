package geom

import (
	"errors"
	"fmt"
	"math"
)

// MaxImageSide is the largest width or height of a camera's image.
const MaxImageSide = 16384

// Camera is a pinhole camera. Its own axes are x right, y down and z forward.
type Camera struct {
	Width, Height int
	// Intrinsic takes a camera-space direction to pixel coordinates. Pixel (x,y) has its centre at (x+0.5, y+0.5).
	Intrinsic Mat3
	// Rotation takes world directions to camera space, so its rows are right, down and forward.
	Rotation Mat3
	// Eye is the camera's position in the world.
	Eye Vec3
}

// LookAt returns the camera at eye that looks at target, with up towards the top of the picture.
// The field of view is horizontal, in degrees.
func LookAt(eye, target, up Vec3, fovDegrees float64, width, height int) (Camera, error) {
	if !(fovDegrees > 0 && fovDegrees < 180) {
		return Camera{}, fmt.Errorf("the field of view is %g degrees; it must lie between 0 and 180", fovDegrees)
	}
	forward := target.Sub(eye).Unit()
	if !forward.IsFinite() {
		return Camera{}, errors.New("the eye and the target must be two different, finite points")
	}
	right := forward.Cross(up.Unit())
	if !(right.Length() > 1e-9) {
		return Camera{}, fmt.Errorf("up %v is zero or parallel to the line of sight; choose another up", up)
	}
	right = right.Unit()
	focal := float64(width) / 2 / math.Tan(fovDegrees*math.Pi/360)
	camera := Camera{
		Width:     width,
		Height:    height,
		Intrinsic: Mat3{{focal, 0, float64(width) / 2}, {0, focal, float64(height) / 2}, {0, 0, 1}},
		Rotation:  Mat3{right, forward.Cross(right), forward},
		Eye:       eye,
	}
	return camera, camera.Validate()
}

// Unprojection returns the matrix that takes (x+0.5, y+0.5, 1) to the world direction of pixel (x,y).
// Such a direction advances by 1 along the camera's axis, so distances along it are depths.
func (c Camera) Unprojection() Mat3 { return c.Rotation.Transpose().Mul(c.Intrinsic.Inverse()) }

// Validate reports a camera that cannot make rays.
func (c Camera) Validate() error {
	if min(c.Width, c.Height) < 1 || max(c.Width, c.Height) > MaxImageSide {
		return fmt.Errorf("the image is %dx%d; each side must be from 1 to %d pixels", c.Width, c.Height, MaxImageSide)
	}
	if !c.Eye.IsFinite() || !c.Unprojection().isFinite() || !c.Rotation.Inverse().isFinite() {
		return errors.New("the camera's position and matrices must be finite, and the matrices invertible")
	}
	return nil
}
