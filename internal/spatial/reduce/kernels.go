package reduce

import "github.com/voxcast/voxcast/internal/compute/gpu"

var (
	centersKernel     = gpu.Declare("reduce/centers", gpu.Reads("cells"), gpu.Writes("centers"))
	keysKernel        = gpu.Declare("reduce/keys", gpu.Reads("order values"), gpu.Writes("keys"))
	nearnessKernel    = gpu.Declare("reduce/nearness", gpu.Reads("voxels points centers"), gpu.Writes("scores"), gpu.Flags("DOUBLE"))
	padKernel         = gpu.Declare("reduce/pad", gpu.Reads("splits order values"), gpu.Writes("padded counts"))
	pointVoxelsKernel = gpu.Declare("reduce/point_voxels", gpu.Reads("splits order"), gpu.Writes("voxels"))
	presentKernel     = gpu.Declare("reduce/present", gpu.Reads("order values"), gpu.Writes("marks"))
	markFirstsKernel  = gpu.Declare("reduce/mark_firsts", gpu.Reads("splits places"), gpu.Writes("marks"))
	reduceKernel      = gpu.Declare("reduce/reduce", gpu.Reads("splits order values"), gpu.Writes("blocks reduced"))
	votesKernel       = gpu.Declare("reduce/votes", gpu.Reads("splits order voxels labels"), gpu.Writes("votes"))
)
