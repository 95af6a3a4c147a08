package bvh

import (
	"context"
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

// buildFromSoup builds on a GPU from the host's copy of the triangles.
func (t *Tree) buildFromSoup(ctx context.Context) error {
	capsulesFit, err := t.checkRoom(ctx)
	if err != nil {
		return err
	}
	return t.device.GPU.Run(ctx, func(j *gpu.Job) error {
		t.hasCapsules = t.Slender && capsulesFit
		a := gpu.Arrays{"corners": gpu.Upload(j, t.Corners), "vertices": gpu.Upload(j, t.Vertices)}
		if t.buildGPU(j, a, [6]uint32{}); t.HasColors {
			t.Buffers["vertex_colors"] = gpu.Upload(j, t.colors)
		}
		j.Keep(slices.Collect(maps.Values(t.Buffers))...)
		return nil
	})
}

// buildGPU records the build over a's "vertices" and "corners", and adds its "findings" about the outermost vertices.
func (t *Tree) buildGPU(j *gpu.Job, a gpu.Arrays, outermost [6]uint32) {
	n := t.Len()
	a["splits"] = gpu.Upload(j, t.Splits)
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
	a["low"], a["high"], a["extremes"], a["findings"] = keys.Low, keys.High, j.Zeros(6*4), j.Zeros(4)
	launch(centersKernel, slices.Concat(outermost[:3], []uint32{uint32(t.vertices)}, outermost[3:], sizes))
	launch(keysKernel, sizes)
	keys, a["order"] = prim.Sort(j, keys, keyBits)
	j.Start()

	j.Stage("tree")
	a["low"], a["high"], a["links"], a["parents"] = keys.Low, keys.High, j.Alloc(16*n), j.Alloc(8*n)
	launch(linksKernel, uint32(n))
	keys.Free(j)
	a["triangles"], a["spans"] = j.Alloc(triangleBytes*n), j.Alloc(2*spanBytes*n)
	launch(leavesKernel, []uint32{uint32(n), uint32(len(t.Splits) - 1)})
	j.Free(a["order"])
	fillSpans(j, a["spans"], n)
	a["nodes"] = j.Alloc(nodesBytes(n, t.hasCapsules))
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
	if t.HasColors {
		t.Buffers["splits"], t.Buffers["corners"] = a["splits"], a["corners"]
	}
}

// fillSpans completes the segment tree of wgsl/lib/spans.wgsl over n leaves.
func fillSpans(j *gpu.Job, spans *gpu.Buffer, n int) {
	for end := n; end > 1; end = (end + 1) / 2 {
		first := (end + 1) / 2
		j.Launch(spansLevelKernel, gpu.Groups(end-first, gpu.Threads), []uint32{uint32(first), uint32(end)}, gpu.Arrays{"spans": spans})
	}
}

func nodesBytes(triangles int, hasCapsules bool) int {
	if hasCapsules {
		return (nodeBytes + capsulesBytes) * triangles
	}
	return nodeBytes * triangles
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
