package bvh

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

const triangleBytes = 48

// buildFromSoup builds on a GPU from the host's copy of the triangles.
func (t *Tree) buildFromSoup(ctx context.Context) error {
	if err := t.checkRoom(ctx); err != nil {
		return err
	}
	return t.device.GPU.Run(ctx, func(j *gpu.Job) error {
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
	launch(t.Kernel(keysKernel), sizes)
	keys, a["order"] = prim.Sort(j, keys, keyBits)
	j.Start()

	j.Stage("tree")
	a["triangles"] = j.Alloc(triangleBytes * n)
	launch(leavesKernel, []uint32{uint32(n), uint32(len(t.Splits) - 1)})
	j.Free(a["order"])
	a["low"], a["high"], a["middles"] = keys.Low, keys.High, j.Alloc(4*n)
	launch(t.Kernel(linksKernel), uint32(n))
	keys.Free(j)
	t.addNodes(j, a)

	t.Buffers = gpu.Arrays{"nodes": a["nodes"], "triangles": a["triangles"]}
	if t.HasColors {
		t.Buffers["splits"], t.Buffers["corners"] = a["splits"], a["corners"]
	}
}

// Kernel returns the variant of a kernel that suits the tree's nodes.
func (t *Tree) Kernel(kernel gpu.Kernel) gpu.Kernel {
	return kernel.With("SLENDER", t.Slender)
}

// With returns the tree's buffers and some more, for a launch.
func (t *Tree) With(more gpu.Arrays) gpu.Arrays {
	all := maps.Clone(t.Buffers)
	maps.Copy(all, more)
	return all
}
