package transform

import "github.com/voxcast/voxcast/internal/compute/gpu"

var moveKernel = gpu.Declare("transform/move", gpu.Reads("source"), gpu.Writes("moved"), gpu.Flags("KEEP_LENGTH"))
