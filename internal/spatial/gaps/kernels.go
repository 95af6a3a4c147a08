package gaps

import "github.com/voxcast/voxcast/internal/compute/gpu"

var (
	rowsKernel     = gpu.Declare("gaps/rows", gpu.Reads("cells"), gpu.Writes("north south"), gpu.Flags("DOUBLE"))
	columnsKernel  = gpu.Declare("gaps/columns", gpu.Writes("nearest"))
	estimateKernel = gpu.Declare("gaps/estimate", gpu.Reads("cells north south"), gpu.Writes("filled distances"), gpu.Flags("DOUBLE EXTEND"))
	smoothKernel   = gpu.Declare("gaps/smooth", gpu.Reads("cells distances"), gpu.Writes("filled"), gpu.Flags("DOUBLE"))
)
