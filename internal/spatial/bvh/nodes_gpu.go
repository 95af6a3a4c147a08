package bvh

import (
	"github.com/voxcast/voxcast/internal/compute/gpu"
)

const (
	nodeBytes = 64
	// spanBlock is BLOCK in wgsl/lib/spans.wgsl, and a launch of wgsl/bvh/spans.wgsl makes spanLevels levels.
	spanBlock, spanLevels = 8, 9
)

// spansBytes leaves room for the second boxes of a slender soup, so that one fits wherever another does.
func spansBytes(triangles int) int { return 2 * 64 * (triangles / spanBlock) }

// addNodes records the making of a's "nodes" from its sorted "triangles" and their "middles".
func (t *Tree) addNodes(j *gpu.Job, a gpu.Arrays) {
	n := t.Len()
	a["spans"], a["nodes"] = j.Alloc(spansBytes(n)), j.Alloc(nodeBytes*n)
	for level := 0; n/spanBlock>>level > 0; level += spanLevels {
		j.Launch(t.Kernel(spansKernel), gpu.Groups(n/spanBlock>>level, gpu.Threads), []uint32{uint32(n), uint32(level)}, a.For(spansKernel))
	}
	j.Launch(t.Kernel(nodesKernel), gpu.Groups(n, gpu.Threads), uint32(n), a.For(nodesKernel))
}
