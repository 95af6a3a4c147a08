package normals

import (
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
)

var (
	fitKernel = gpu.Declare("normals/fit", gpu.Reads("points asked rows"), gpu.Writes("normals curvatures"), gpu.Flags("DOUBLE"))
)

// forPoints returns the variant of a kernel that reads a cloud's points.
func forPoints(kernel gpu.Kernel, c *device.Cloud) gpu.Kernel {
	return kernel.With("DOUBLE", c.Double() != nil)
}
