package ground

import "github.com/voxcast/voxcast/internal/compute/gpu"

var (
	supportKernel     = gpu.Declare("ground/support", gpu.Reads("spots"), gpu.Writes("kept"))
	erodeKernel       = gpu.Declare("ground/erode", gpu.Reads("spots"), gpu.Writes("least"))
	centresKernel     = gpu.Declare("ground/centres", gpu.Reads("eroded near"), gpu.Writes("centres"))
	compareKernel     = gpu.Declare("ground/compare", gpu.Reads("opened"), gpu.Writes("before seeds"))
	blockLowestKernel = gpu.Declare("ground/block_lowest", gpu.Reads("seeds"), gpu.Writes("lowest"))
	blockBoundsKernel = gpu.Declare("ground/block_bounds", gpu.Reads("lowest clean"), gpu.Writes("bounds"))
	statesKernel      = gpu.Declare("ground/states", gpu.Reads("seeds bounds"), gpu.Writes("clean states"))
	joinKernel        = gpu.Declare("ground/join", gpu.Reads("clean sectors gradients"), gpu.Writes("states"))
	fitKernel         = gpu.Declare("ground/fit", gpu.Reads("clean sectors states"), gpu.Writes("gradients"))
	planesKernel      = gpu.Declare("ground/planes", gpu.Reads("spots clean sectors states gradients"), gpu.Writes("planes"))
	classifyKernel    = gpu.Declare("ground/classify", gpu.Reads("points classes flags page_table planes"), gpu.Writes("result counts"), gpu.Flags("DOUBLE"))
)
