package distance

import "github.com/voxcast/voxcast/internal/compute/gpu"

var lengthsKernel = gpu.Declare("distance/lengths", gpu.Reads("asked squares"), gpu.Writes("distances"))
