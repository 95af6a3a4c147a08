package rasterize

import "github.com/voxcast/voxcast/internal/compute/gpu"

var (
	locateKernel = gpu.Declare("rasterize/locate", gpu.Reads("points stored classes flags"), gpu.Writes("places values counts"), gpu.Flags("DOUBLE"))
	findKernel   = gpu.Declare("rasterize/find", gpu.Reads("page_table"), gpu.Writes("places claims missing"), gpu.Constant("MOST_MISSING", mostMissing))
	addKernel    = gpu.Declare("rasterize/add", gpu.Reads("places values"), gpu.Writes("totals"))
)
