package height

import "github.com/voxcast/voxcast/internal/compute/gpu"

var (
	planeKernel = gpu.Declare("height/plane", gpu.Reads("means easts norths filled"), gpu.Writes("heights"), gpu.Flags("RIM"),
		gpu.Constant("WIDEST_SEARCH", widestSearch), gpu.Constant("RIM_WIDTH", rimWidth))
	measureKernel = gpu.Declare("height/measure", gpu.Reads("points classes flags page_table surface"), gpu.Writes("heights has_missed"), gpu.Flags("DOUBLE"))
)
