package icp

import (
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
)

var (
	matchKernel     = gpu.Declare("icp/match", gpu.Reads(neighbors.WalkBuffers+" tracks queries normals"), gpu.Writes("matches"), gpu.Unbounded)
	matchMeshKernel = gpu.Declare("icp/match_mesh", gpu.Reads("nodes triangles tracks queries"), gpu.Writes("matches"), gpu.Flags("SLENDER"), gpu.Unbounded)
	sumKernel       = gpu.Declare("icp/sum", gpu.Reads("tracks queries matches"), gpu.Writes("partial"))
	stepKernel      = gpu.Declare("icp/step", gpu.Reads("partial"), gpu.Writes("tracks"))
)
