package discs

import "github.com/voxcast/voxcast/internal/compute/gpu"

var (
	sizeKernel = gpu.Declare("discs/size", gpu.Reads("points normals asked rows"), gpu.Writes("discs"), gpu.Flags("DOUBLE"))
	fuseKernel = gpu.Declare("discs/fuse", gpu.Reads("visits discs"), gpu.Writes("distances weights colors"), gpu.Flags("COLOR"))
)
