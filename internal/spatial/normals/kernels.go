package normals

import (
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
)

var (
	fitKernel   = gpu.Declare("normals/fit", gpu.Reads("points asked rows"), gpu.Writes("normals curvatures"), gpu.Flags("DOUBLE"))
	faceKernel  = gpu.Declare("normals/face", gpu.Reads("points"), gpu.Writes("normals"), gpu.Flags("DOUBLE"))
	countKernel = gpu.Declare("normals/count", gpu.Reads("normals"), gpu.Writes("total"))

	linkKernel       = gpu.Declare("normals/link", gpu.Reads("asked rows squares normals curvatures"), gpu.Writes("guides links order"))
	attachKernel     = gpu.Declare("normals/attach", gpu.Reads("points guides links order"), gpu.Writes("weights parents"), gpu.Flags("DOUBLE"))
	rootsKernel      = gpu.Declare("normals/roots", gpu.Reads("parents"), gpu.Writes("labels roots"))
	patchesKernel    = gpu.Declare("normals/patches", gpu.Reads("points guides starts members"), gpu.Writes("labels sums sizes components"), gpu.Flags("DOUBLE"))
	keysKernel       = gpu.Declare("normals/keys", gpu.Reads("ends components"), gpu.Writes("weights low high"), gpu.Flags("WIDE LINKS"))
	bordersKernel    = gpu.Declare("normals/borders", gpu.Reads("low high starts order weights"), gpu.Writes("ends sums"), gpu.Flags("WIDE LINKS"))
	chooseKernel     = gpu.Declare("normals/choose", gpu.Reads("ends weights sizes"), gpu.Writes("best parents"), gpu.Flags("JOIN"))
	componentsKernel = gpu.Declare("normals/components", gpu.Reads("parents"), gpu.Writes("components best sizes"))
	turnKernel       = gpu.Declare("normals/turn", gpu.Reads("labels turns"), gpu.Writes("guides"))
	followKernel     = gpu.Declare("normals/follow", gpu.Reads("points guides followers asked rows"), gpu.Writes("normals"), gpu.Flags("DOUBLE"))
)

// forPoints returns the variant of a kernel that reads a cloud's points.
func forPoints(kernel gpu.Kernel, c *device.Cloud) gpu.Kernel {
	return kernel.With("DOUBLE", c.Double() != nil)
}
