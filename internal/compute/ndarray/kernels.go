package ndarray

import "github.com/voxcast/voxcast/internal/compute/gpu"

var (
	castKernel   = gpu.Declare("ndarray/cast", gpu.Reads("source"), gpu.Writes("results"))
	claimKernel  = gpu.Declare("ndarray/claim", gpu.Reads("rows"), gpu.Writes("winners claimed"))
	foldKernel   = gpu.Declare("ndarray/fold", gpu.Reads("source source_places"), gpu.Writes("results places"), eachType, operationNumbers)
	mapKernel    = gpu.Declare("ndarray/map", gpu.Reads("left right"), gpu.Writes("results"), eachType, operationNumbers)
	matmulKernel = gpu.Declare("ndarray/matmul", gpu.Reads("left right"), gpu.Writes("results"), eachType)
)
