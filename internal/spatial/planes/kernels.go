package planes

import "github.com/voxcast/voxcast/internal/compute/gpu"

var fitKernel = gpu.Declare("planes/fit", gpu.Reads("means easts norths filled"), gpu.Writes("heights"), gpu.Flags("RIM"),
	gpu.Constant("REACH", Reach), gpu.Constant("SIDE_REACH", sideReach), gpu.Constant("RIM_WIDTH", RimWidth))
