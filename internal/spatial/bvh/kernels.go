package bvh

import "github.com/voxcast/voxcast/internal/compute/gpu"

var (
	centersKernel = gpu.Declare("bvh/centers", gpu.Reads("vertices corners"), gpu.Writes("extremes findings"))
	keysKernel    = gpu.Declare("bvh/keys", gpu.Reads("vertices corners extremes"), gpu.Writes("low high"), gpu.Flags("SLENDER"))
	leavesKernel  = gpu.Declare("bvh/leaves", gpu.Reads("vertices corners splits unseen order"), gpu.Writes("triangles"))
	linksKernel   = gpu.Declare("bvh/links", gpu.Reads("low high triangles"), gpu.Writes("middles"), gpu.Flags("SLENDER"))
	nodesKernel   = gpu.Declare("bvh/nodes", gpu.Reads("middles spans"), gpu.Writes("triangles nodes"), gpu.Flags("SLENDER"))
	spansKernel   = gpu.Declare("bvh/spans", gpu.Reads("triangles"), gpu.Writes("spans"), gpu.Flags("SLENDER"))
)
