package cluster

import "github.com/voxcast/voxcast/internal/compute/gpu"

var (
	markKernel   = gpu.Declare("cluster/mark", gpu.Reads("labels"), gpu.Writes("marks"), gpu.Flags("FIRSTS"))
	numberKernel = gpu.Declare("cluster/number", gpu.Reads("firsts ranks"), gpu.Writes("ids"))
)
