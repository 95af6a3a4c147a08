package custom

import "github.com/voxcast/voxcast/internal/compute/gpu"

var valuesKernel = gpu.Declare("custom/values", gpu.Reads("column"), gpu.Writes("values"))
