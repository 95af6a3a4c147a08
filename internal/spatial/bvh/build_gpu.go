package bvh

import (
	"maps"
	"math"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

const (
	nodeBytes     = 64
	capsulesBytes = 64
	triangleBytes = 48
	spanBytes     = 32
)

func (t *Tree) buildGPU(j *gpu.Job) error {
	n := t.Len()
	a := gpu.Arrays{"corners": gpu.Upload(j, t.Corners), "vertices": gpu.Upload(j, t.Vertices), "splits": gpu.Upload(j, t.Splits)}
	launch := func(kernel gpu.Kernel, params any) {
		j.Launch(kernel, gpu.Groups(n, gpu.Threads), params, a.For(kernel))
	}
	if slices.Max(t.unseen) == 0 { // as is usual, which saves a transfer
		a["unseen"] = j.Zeros(4 * len(t.unseen))
	} else {
		a["unseen"] = gpu.Upload(j, t.unseen)
	}

	j.Stage("keys")
	keys, sizes := prim.NewKeys(j, n, true), []uint32{uint32(n), math.Float32bits(t.largeLength())}
	a["low"], a["high"], a["extremes"] = keys.Low, keys.High, j.Zeros(6*4)
	launch(centersKernel, sizes)
	launch(keysKernel, sizes)
	keys, a["order"] = prim.Sort(j, keys, keyBits)
	j.Start()

	j.Stage("tree")
	a["low"], a["high"], a["links"], a["parents"] = keys.Low, keys.High, j.Alloc(16*n), j.Alloc(8*n)
	launch(linksKernel, uint32(n))
	keys.Free(j)
	a["triangles"], a["spans"] = j.Alloc(triangleBytes*n), j.Alloc(2*spanBytes*n)
	launch(leavesKernel, []uint32{uint32(n), uint32(len(t.Splits) - 1)})
	j.Free(a["vertices"], a["order"])
	fillSpans(j, a["spans"], n)
	a["nodes"] = j.Alloc(t.nodesBytes())
	launch(t.Kernel(nodesKernel), uint32(n))
	if t.hasCapsules {
		j.Stage("capsules")
		for end := range uint32(2) {
			launch(endsKernel, []uint32{uint32(n), end})
			fillSpans(j, a["spans"], n)
			launch(capsulesKernel, []uint32{uint32(n), end})
		}
	}

	t.Buffers = gpu.Arrays{"nodes": a["nodes"], "triangles": a["triangles"]}
	if t.Colors != nil {
		t.Buffers["splits"], t.Buffers["corners"], t.Buffers["vertex_colors"] = a["splits"], a["corners"], gpu.Upload(j, t.Colors)
	}
	j.Keep(slices.Collect(maps.Values(t.Buffers))...)
	return nil
}

// fillSpans completes the segment tree of wgsl/lib/spans.wgsl over n leaves.
func fillSpans(j *gpu.Job, spans *gpu.Buffer, n int) {
	for end := n; end > 1; end = (end + 1) / 2 {
		first := (end + 1) / 2
		j.Launch(spansLevelKernel, gpu.Groups(end-first, gpu.Threads), []uint32{uint32(first), uint32(end)}, gpu.Arrays{"spans": spans})
	}
}

func (t *Tree) nodesBytes() int {
	if t.hasCapsules {
		return (nodeBytes + capsulesBytes) * t.Len()
	}
	return nodeBytes * t.Len()
}

// Kernel returns the variant of a kernel that suits the tree's nodes.
func (t *Tree) Kernel(kernel gpu.Kernel) gpu.Kernel {
	return kernel.With("SLENDER", t.hasCapsules)
}

// With returns the tree's buffers and some more, for a launch.
func (t *Tree) With(more gpu.Arrays) gpu.Arrays {
	all := maps.Clone(t.Buffers)
	maps.Copy(all, more)
	return all
}
