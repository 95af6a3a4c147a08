package filter

import "github.com/voxcast/voxcast/internal/compute/gpu"

var (
	rangeKernel     = gpu.Declare("filter/range", gpu.Reads("values"), gpu.Writes("marks"))
	everyKernel     = gpu.Declare("filter/every", gpu.Writes("marks"))
	calculateKernel = gpu.Declare("filter/calculate", gpu.Reads("left right"), gpu.Writes("results"))
)
