package height

import "github.com/voxcast/voxcast/internal/compute/gpu"

var measureKernel = gpu.Declare("height/measure", gpu.Reads("points classes flags page_table surface"), gpu.Writes("heights has_missed"), gpu.Flags("DOUBLE"))
