package tsdf

import "github.com/voxcast/voxcast/internal/compute/gpu"

var integrateKernel = gpu.Declare("tsdf/integrate", gpu.Reads("views packet"), gpu.Writes("distances weights colors"), gpu.Flags("COLOR"))
