package tsdf

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
)

// Frame is fusion.Frame, with its defaults filled in.
type Frame struct {
	Camera     geom.Camera
	Depth      []uint16
	FloatDepth []float32
	DepthScale float64
	DepthMax   float64
	Color      []uint8
}

// Validate reports a frame that cannot go into a volume with or without colour.
func (f *Frame) Validate(colored bool) error {
	c := f.Camera
	if err := cmp.Or(geom.Pose{Rotation: c.Rotation.Transpose(), Position: c.Eye}.Validate(), c.Validate()); err != nil {
		return err
	}
	pixels := c.Width * c.Height
	switch depths := len(f.Depth) + len(f.FloatDepth); {
	case c.Intrinsic[2] != geom.Vec3{0, 0, 1}:
		return fmt.Errorf("the last row of the camera's intrinsic matrix is %v; it must be 0 0 1, so the matrix may be transposed", c.Intrinsic[2])
	case len(f.Depth) > 0 && len(f.FloatDepth) > 0:
		return errors.New("it has both Depth and FloatDepth; give one")
	case depths != pixels:
		return fmt.Errorf("it has %d depths, and its camera %d by %d pixels; give the camera that took it", depths, c.Width, c.Height)
	case !(f.DepthScale > 0) || math.IsInf(f.DepthScale, 0):
		return fmt.Errorf("the depth scale is %g; it must be positive and finite, such as 1000 for millimetres", f.DepthScale)
	case !(f.DepthMax > 0):
		return fmt.Errorf("the maximum depth is %g; it must be positive", f.DepthMax)
	case colored && len(f.Color) == 0:
		return errors.New("it has no colour, but the volume does; give a colour image with every frame or with none")
	case !colored && len(f.Color) > 0:
		return errors.New("it has colour, and the volume has none; give a colour image with every frame or with none")
	case colored && len(f.Color) != 3*pixels:
		return fmt.Errorf("it has %d bytes of colour for %d by %d pixels; give red, green and blue for each depth", len(f.Color), c.Width, c.Height)
	}
	return nil
}

// farthest returns the greatest stored depth that says something.
func (f *Frame) farthest() float32 { return float32(min(f.DepthMax*f.DepthScale, math.MaxFloat32)) }

// depthBytes returns the memory of the depths.
func (f *Frame) depthBytes() []byte {
	if len(f.Depth) > 0 {
		return device.Reinterpret[byte](f.Depth)
	}
	return device.Reinterpret[byte](f.FloatDepth)
}

// storedDepth lists the types of a frame's depths.
type storedDepth interface{ uint16 | float32 }
