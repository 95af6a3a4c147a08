package occupancy

import "github.com/voxcast/voxcast/internal/compute/gpu"

var (
	electKernel  = gpu.Declare("occupancy/elect", gpu.Reads("low high starts"), gpu.Writes("winners"))
	updateKernel = gpu.Declare("occupancy/update", gpu.Writes("marks states log_odds"))
	walkKernel   = gpu.Declare("occupancy/walk", gpu.Reads("beams states"), gpu.Writes("marks"), gpu.Flags("SIGHT"), gpu.Unbounded)
)
