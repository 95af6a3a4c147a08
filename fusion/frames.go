package fusion

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/tsdf"
)

// Frame is a depth image with the camera that took it. Its images go row by row from the top.
type Frame struct {
	// Camera gives the images' size, the intrinsics and the pose.
	Camera geom.Camera
	// Depth or FloatDepth holds each pixel's distance along the camera's axis. One that is 0, negative or not finite
	// is ignored.
	Depth      []uint16
	FloatDepth []float32
	// DepthScale is the value of one unit of length. The default is 1000 for Depth, and 1 for FloatDepth.
	DepthScale float64
	// DepthMax, if above 0, is the length beyond which a depth is ignored.
	DepthMax float64
	// Color holds red, green and blue for each pixel, if the volume has colours.
	Color []uint8
}

// Integrate fuses frames into the volume, in their order and by the rules of Open3D's VoxelBlockGrid. Several frames
// in one call give the same result as one at a time. The images may be reused once it returns.
//
// On a GPU, copies of the last few frames wait until there are more, or until the samples are needed. So a device that
// fails under them is reported by a later call.
//
// If any frame is not valid, none is fused. A volume that would pass the memory budget is engine.ErrTooLarge, with a size
// that fits. It then holds some of the first frames, each of them whole, and can still be used.
func (v *Volume) Integrate(ctx context.Context, frames ...Frame) error {
	return opaque.Unwrap(v).Use(func(inside *tsdf.Volume) error {
		filled := make([]tsdf.Frame, len(frames))
		for i, frame := range frames {
			filled[i] = frame.withDefaults()
			if err := filled[i].Validate(inside.Colored); err != nil {
				return fmt.Errorf("frame %d: %w", i+1, err)
			}
		}
		return inside.Integrate(ctx, filled)
	})
}

func (f Frame) withDefaults() tsdf.Frame {
	if len(f.Depth) > 0 {
		f.DepthScale = cmp.Or(f.DepthScale, 1000)
	}
	f.DepthScale, f.DepthMax = cmp.Or(f.DepthScale, 1), cmp.Or(f.DepthMax, math.Inf(1))
	return tsdf.Frame(f)
}
