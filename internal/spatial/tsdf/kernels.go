package tsdf

import "github.com/voxcast/voxcast/internal/compute/gpu"

var integrateKernel = gpu.Declare("tsdf/integrate", gpu.Reads("plan images"), gpu.Writes("distances weights colors"), gpu.Flags("COLOR"))
