package geom

import (
	"errors"
	"fmt"
	"math"
)

// MaxImageSide is the largest width or height of a camera's image. A later release may raise it.
const MaxImageSide = 16384

// Camera is a pinhole camera. Its own axes are x right, y down and z forward.
type Camera struct {
	// Width and Height are in pixels.
	Width, Height int
	// Intrinsic takes a camera-space direction to pixel coordinates. Pixel (x,y) has its centre at (x+0.5, y+0.5).
	Intrinsic Mat3
	// Rotation takes world directions to camera space, the opposite of a Pose's: its rows are right, down and forward.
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

// CameraFromFOV returns the camera of Open3D's create_rays_pinhole with a field of view. As there, rows grow along
// up, so a true up gives a picture that is turned by 180 degrees. LookAt gives an upright one.
func CameraFromFOV(fovDegrees float64, center, eye, up Vec3, width, height int) (Camera, error) {
	return LookAt(eye, center, Vec3{}.Sub(up), fovDegrees, width, height)
}

// CameraFromMatrices returns the camera of Open3D's create_rays_pinhole with matrices. Extrinsic is given by rows,
// and takes world points to camera space.
func CameraFromMatrices(intrinsic Mat3, extrinsic [4][4]float64, width, height int) (Camera, error) {
	camera := Camera{Width: width, Height: height, Intrinsic: intrinsic}
	var translation Vec3
	for row := range 3 {
		camera.Rotation[row], translation[row] = Vec3(extrinsic[row][:3]), extrinsic[row][3]
	}
	camera.Eye = Vec3{}.Sub(camera.Rotation.Transpose().Apply(translation))
	return camera, camera.Validate()
}

// Unprojection returns the matrix that takes (x+0.5, y+0.5, 1) to the world direction of pixel (x,y).
// Such a direction advances by 1 along the camera's axis, so distances along it are depths.
func (c Camera) Unprojection() Mat3 { return c.Rotation.Transpose().Mul(c.Intrinsic.Inverse()) }

// Validate reports a camera that cannot make rays.
func (c Camera) Validate() error {
	if err := checkSensor(c.Width, c.Height, c.Rotation, c.Eye); err != nil {
		return err
	}
	if !c.Unprojection().isFinite() {
		return errors.New("the camera's intrinsic matrix must be finite and invertible")
	}
	return nil
}
