package polygons

import "github.com/voxcast/voxcast/internal/compute/gpu"

var containsKernel = gpu.Declare("polygons/contains", gpu.Reads("points cells starts listed edges"), gpu.Writes("marks"), gpu.Flags("DOUBLE"), gpu.Unbounded)
