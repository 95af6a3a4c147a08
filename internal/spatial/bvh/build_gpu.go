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
	sleevesBytes  = 64
	triangleBytes = 48
	spanBytes     = 32
)

func (t *Tree) buildGPU(j *gpu.Job) error {
	n, groups := t.Len(), gpu.Groups(t.Len(), gpu.Threads)
	a := gpu.Arrays{"corners": gpu.Upload(j, t.Corners), "vertices": gpu.Upload(j, t.Vertices), "splits": gpu.Upload(j, t.Splits)}
	if slices.Max(t.unseen) == 0 { // as is usual, which saves a transfer
		a["unseen"] = j.Zeros(4 * len(t.unseen))
	} else {
		a["unseen"] = gpu.Upload(j, t.unseen)
	}

	j.Stage("keys")
	keys, sizes := prim.NewKeys(j, n, true), []uint32{uint32(n), math.Float32bits(t.largeLength())}
	a["low"], a["high"], a["extremes"] = keys.Low, keys.High, j.Zeros(6*4)
	j.Launch(gpu.Kernel{File: "bvh/centers"}, groups, sizes, a)
	j.Launch(gpu.Kernel{File: "bvh/keys"}, groups, sizes, a)
	keys, a["order"] = prim.Sort(j, keys, keyBits)
	j.Start()

	j.Stage("tree")
	a["low"], a["high"], a["links"], a["parents"] = keys.Low, keys.High, j.Alloc(16*n), j.Alloc(8*n)
	j.Launch(gpu.Kernel{File: "bvh/links"}, groups, uint32(n), a)
	keys.Free(j)
	a["triangles"], a["spans"] = j.Alloc(triangleBytes*n), j.Alloc(2*spanBytes*n)
	j.Launch(gpu.Kernel{File: "bvh/leaves"}, groups, []uint32{uint32(n), uint32(len(t.Splits) - 1)}, a)
	j.Free(a["vertices"], a["order"])
	fillSpans(j, gpu.Kernel{File: "bvh/spans_level"}, a["spans"], n)
	a["nodes"] = j.Alloc(t.nodesBytes())
	j.Launch(t.Kernel("bvh/nodes"), groups, uint32(n), a)
	if t.sleeved {
		j.Stage("sleeves")
		for end := range uint32(2) {
			j.Launch(t.Kernel("bvh/ends"), groups, []uint32{uint32(n), end}, a)
			fillSpans(j, gpu.Kernel{File: "bvh/spans_level"}, a["spans"], n)
			j.Launch(t.Kernel("bvh/sleeves"), groups, []uint32{uint32(n), end}, a)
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
func fillSpans(j *gpu.Job, kernel gpu.Kernel, spans *gpu.Buffer, n int) {
	for end := n; end > 1; end = (end + 1) / 2 {
		first := (end + 1) / 2
		j.Launch(kernel, gpu.Groups(end-first, gpu.Threads), []uint32{uint32(first), uint32(end)}, gpu.Arrays{"spans": spans})
	}
}

func (t *Tree) nodesBytes() int {
	if t.sleeved {
		return (nodeBytes + sleevesBytes) * t.Len()
	}
	return nodeBytes * t.Len()
}

// Kernel returns the variant of a kernel that suits the tree's nodes.
func (t *Tree) Kernel(file string) gpu.Kernel {
	return gpu.Kernel{File: file}.With("SLENDER", t.sleeved)
}

// With returns the tree's buffers and some more, for a launch.
func (t *Tree) With(more gpu.Arrays) gpu.Arrays {
	all := maps.Clone(t.Buffers)
	maps.Copy(all, more)
	return all
}
