package layer

import "github.com/voxcast/voxcast/internal/compute/gpu"

var (
	countPointsKernel = gpu.Declare("layer/count_points", gpu.Reads("points colors"), gpu.Writes("totals"), gpu.Flags("DOUBLE"))
	shadeSumsKernel   = gpu.Declare("layer/shade_sums", gpu.Reads("splits order shades"), gpu.Writes("sums"))
	shadeVoxelsKernel = gpu.Declare("layer/shade_voxels", gpu.Reads("source palette"), gpu.Writes("shades colors"))
)
