package denoise

import "github.com/voxcast/voxcast/internal/compute/gpu"

var (
	meansKernel = gpu.Declare("denoise/means", gpu.Reads("asked rows squares"), gpu.Writes("means"))
	markKernel  = gpu.Declare("denoise/mark", gpu.Reads("classes flags scores limits splits"), gpu.Writes("result"), gpu.Flags("COUNTS"))
)
