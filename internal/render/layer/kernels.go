package layer

import "github.com/voxcast/voxcast/internal/compute/gpu"

var (
	shadeSumsKernel   = gpu.Declare("layer/shade_sums", gpu.Reads("splits order shades"), gpu.Writes("sums"))
	shadeVoxelsKernel = gpu.Declare("layer/shade_voxels", gpu.Reads("source palette"), gpu.Writes("shades colors"))
)
