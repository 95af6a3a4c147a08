package visibility

import "github.com/voxcast/voxcast/internal/compute/gpu"

var (
	sampleKernel  = gpu.Declare("visibility/sample", gpu.Reads("points order splits"), gpu.Writes("samples"), gpu.Flags("DOUBLE"))
	cornersKernel = gpu.Declare("visibility/corners", gpu.Reads("blocks"), gpu.Writes("corners"))
	fitKernel     = gpu.Declare("visibility/fit", gpu.Reads("rows splits order samples"), gpu.Writes("patches"))
	topsKernel    = gpu.Declare("visibility/tops", gpu.Reads("rows cells nodes patches"), gpu.Writes("tops"))
	lookKernel    = gpu.Declare("visibility/look", gpu.Reads("points nodes tops patches"), gpu.Writes("visible totals"),
		gpu.Flags("DOUBLE"), gpu.Always("PARTIAL"), gpu.Unbounded)
)
