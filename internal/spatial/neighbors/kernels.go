package neighbors

import "github.com/voxcast/voxcast/internal/compute/gpu"

// WalkBuffers are those that wgsl/lib/neighbor_walk.wgsl reads. A kernel that includes it also has the flag DOUBLE.
const WalkBuffers = "points sorted nodes boxes"

var (
	keysKernel    = gpu.Declare("neighbors/keys", gpu.Reads("points splits"), gpu.Writes("low high not_finite"), gpu.Flags("DOUBLE"))
	leavesKernel  = gpu.Declare("neighbors/leaves", gpu.Reads("points order"), gpu.Writes("sorted nodes boxes"), gpu.Flags("DOUBLE"))
	levelKernel   = gpu.Declare("neighbors/level", gpu.Writes("nodes boxes"))
	queriesKernel = gpu.Declare("neighbors/queries", gpu.Reads("points order splits low high"), gpu.Writes("queries asked"), gpu.Flags("DOUBLE"))
	nearestKernel = gpu.Declare("neighbors/nearest", gpu.Reads(WalkBuffers+" queries"), gpu.Writes("rows squares"),
		gpu.Flags("DOUBLE"), gpu.OneOf("CAPACITY=1 SLOTS=1", "CAPACITY=16 SLOTS=16", "CAPACITY=32 SLOTS=32", "CAPACITY=256 SLOTS=32"), gpu.Unbounded)
	countKernel   = gpu.Declare("neighbors/count", gpu.Reads(WalkBuffers+" queries"), gpu.Writes("counts"), gpu.Flags("DOUBLE"), gpu.Unbounded)
	withinKernel  = gpu.Declare("neighbors/within", gpu.Reads(WalkBuffers+" queries starts"), gpu.Writes("pairs"), gpu.Flags("DOUBLE"), gpu.Unbounded)
	rankKernel    = gpu.Declare("neighbors/rank", gpu.Reads("starts pairs"), gpu.Writes("merged rows squares"), gpu.Flags("LAST"))
	lengthsKernel = gpu.Declare("neighbors/lengths", gpu.Reads("rows"), gpu.Writes("lengths"))
	packKernel    = gpu.Declare("neighbors/pack", gpu.Reads("starts rows squares"), gpu.Writes("packed_rows packed_squares"))
)

// capacityFor returns the least variant of nearestKernel that holds k neighbours.
func capacityFor(k int) int {
	for _, capacity := range []int{1, 16, 32} {
		if k <= capacity {
			return capacity
		}
	}
	return MostK
}
