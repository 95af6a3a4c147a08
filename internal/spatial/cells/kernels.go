package cells

import "github.com/voxcast/voxcast/internal/compute/gpu"

var (
	rangesKernel = gpu.Declare("cells/ranges", gpu.Reads("low high limits"), gpu.Writes("ranges"), gpu.Flags("WIDE"))
	cellsKernel  = gpu.Declare("cells/cells", gpu.Reads("totals starts low high"), gpu.Writes("cells"),
		gpu.Flags("WIDE"), gpu.Range("DIMS", 1, MaxDims))
	listKernel = gpu.Declare("cells/list", gpu.Reads("marks counts low high"), gpu.Writes("starts totals cells"),
		gpu.Flags("WIDE"), gpu.Range("DIMS", 1, MaxDims))
	keysKernel = gpu.Declare("cells/keys", gpu.Reads("points splits"), gpu.Writes("low high table"),
		gpu.Flags("WIDE"), gpu.Range("DIMS", 1, MaxDims), gpu.OneOf("SINGLE_MATH", "DOUBLE", "DIVIDE", "DIVIDE DOUBLE", "SCALE", "SCALE DOUBLE"))
)
