package bvh

import "github.com/voxcast/voxcast/internal/compute/gpu"

var (
	centersKernel    = gpu.Declare("bvh/centers", gpu.Reads("vertices corners"), gpu.Writes("extremes findings"))
	endsKernel       = gpu.Declare("bvh/ends", gpu.Reads("nodes triangles"), gpu.Writes("spans"), gpu.Always("SLENDER"))
	keysKernel       = gpu.Declare("bvh/keys", gpu.Reads("vertices corners extremes"), gpu.Writes("low high"))
	leavesKernel     = gpu.Declare("bvh/leaves", gpu.Reads("vertices corners splits unseen order parents"), gpu.Writes("spans triangles"))
	linksKernel      = gpu.Declare("bvh/links", gpu.Reads("low high"), gpu.Writes("links parents"))
	nodesKernel      = gpu.Declare("bvh/nodes", gpu.Reads("links parents"), gpu.Writes("spans nodes"), gpu.Flags("SLENDER"))
	capsulesKernel   = gpu.Declare("bvh/capsules", gpu.Reads("links"), gpu.Writes("spans nodes"), gpu.Always("SLENDER"))
	spansLevelKernel = gpu.Declare("bvh/spans_level", gpu.Writes("spans"))
)
