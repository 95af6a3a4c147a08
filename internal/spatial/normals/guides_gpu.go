package normals

import (
	"context"
	"math/bits"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
)

const patchBytes = 64

// launch starts a thread for each of so many things. Their count is the kernel's first parameter.
func launch(j *gpu.Job, kernel gpu.Kernel, count int, arrays gpu.Arrays, more ...uint32) {
	j.Launch(kernel, gpu.Groups(count, gpu.Threads), append([]uint32{uint32(count)}, more...), arrays)
}

func (g *guides) linkGPU(ctx context.Context, p *Planes, t *neighbors.Table, first int) error {
	return g.cloud.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		j.Stage("links")
		launch(j, linkKernel, t.Asked.Len, gpu.Arrays{
			"asked": t.Asked.Buffer, "rows": t.Rows.Buffer, "squares": t.Squares.Buffer, "normals": p.Normals.Buffer, "curvatures": p.Curvatures.Buffer,
			"guides": g.records.Buffer, "links": g.links.Buffer, "order": g.order.Buffer,
		}, uint32(t.K), uint32(first))
		return nil
	})
}

// orientGPU takes the steps of orientCPU. Only the sums of patches leave the device, for the vote.
func (g *guides) orientGPU(j *gpu.Job, up vec) error {
	j.Stage("patches")
	n, points := g.cloud.Len, g.cloud.Columns[0].Buffer
	weights, parents, labels, roots := j.Alloc(4*allLinks*n), j.Alloc(4*n), j.Alloc(4*n), prim.NewKeys(j, n, false)
	launch(j, forPoints(attachKernel, g.cloud), n, gpu.Arrays{
		"points": points, "guides": g.records.Buffer, "links": g.links.Buffer, "order": g.order.Buffer, "weights": weights, "parents": parents,
	})
	launch(j, rootsKernel, n, gpu.Arrays{"parents": parents, "labels": labels, "roots": roots.Low})
	roots, members := prim.Sort(j, roots, bits.Len(uint(n)))
	runs, err := prim.FindRuns(j, roots, 0)
	if err != nil {
		return err
	}
	count := runs.Len
	sums, sizes, components := j.Alloc(patchBytes*count), j.Alloc(4*count), j.Alloc(4*count)
	launch(j, forPoints(patchesKernel, g.cloud), count, gpu.Arrays{
		"points": points, "guides": g.records.Buffer, "starts": runs.Starts, "members": members,
		"labels": labels, "sums": sums, "sizes": sizes, "components": components,
	})
	j.Free(parents, members, runs.Starts, roots.Low)

	shift := bits.Len(uint(count))
	b, err := sumBordersGPU(j, bordersGPU{ends: g.links.Buffer, weights: weights, count: allLinks * n, areLinks: true}, labels, shift)
	if err == nil {
		components, err = mergeGPU(j, b, components, sizes, count, shift)
	}
	if err != nil {
		return err
	}
	patches, found := make([]patch, count), make([]label, count)
	if err := j.Read(gpu.Into(device.Reinterpret[uint32](patches), sums), gpu.Into(found, components)); err != nil {
		return err
	}
	launch(j, turnKernel, n, gpu.Arrays{"labels": labels, "turns": gpu.Upload(j, vote(patches, found, up)), "guides": g.records.Buffer})
	return nil
}

// bordersGPU have two ends each, and a weight and a total. Links have one end and a weight, and start at the guide whose place they are in.
type bordersGPU struct {
	ends, weights *gpu.Buffer
	count         int
	areLinks      bool
}

// sumBordersGPU is sumBorders, for components whose numbers have so many bits. It takes over the borders, but no links' ends.
func sumBordersGPU(j *gpu.Job, b bordersGPU, components *gpu.Buffer, shift int) (bordersGPU, error) {
	j.Stage("borders")
	keys := prim.NewKeys(j, b.count, 2*shift > 32)
	launch(j, keysKernel.With("WIDE", keys.Wide()).With("LINKS", b.areLinks), b.count,
		gpu.Arrays{"ends": b.ends, "components": components, "weights": b.weights, "low": keys.Low, "high": keys.High}, uint32(shift))
	if !b.areLinks {
		j.Free(b.ends)
	}
	keys, order := prim.Sort(j, keys, 2*shift)
	runs, err := prim.FindRuns(j, keys, 0)
	summed := bordersGPU{ends: j.Alloc(8 * runs.Len), weights: j.Alloc(8 * runs.Len), count: runs.Len}
	launch(j, bordersKernel.With("WIDE", keys.Wide()).With("LINKS", b.areLinks), runs.Len, gpu.Arrays{
		"low": keys.Low, "high": keys.High, "starts": runs.Starts, "order": order, "weights": b.weights, "ends": summed.ends, "sums": summed.weights,
	}, uint32(shift))
	j.Free(b.weights, order, runs.Starts, keys.Low, keys.High)
	return summed, err
}

// mergeGPU is mergeCPU, with one round trip a round.
func mergeGPU(j *gpu.Job, b bordersGPU, components, sizes *gpu.Buffer, patches, shift int) (_ *gpu.Buffer, err error) {
	best, parents := j.Zeros(4*patches), j.Alloc(4*patches)
	for before := 0; b.count != before && b.count > 0 && err == nil; {
		j.Stage("merge")
		arrays := gpu.Arrays{"ends": b.ends, "weights": b.weights, "sizes": sizes, "best": best, "parents": components}
		launch(j, chooseKernel, b.count, arrays)
		launch(j, chooseKernel.With("JOIN", true), b.count, arrays)
		components, parents = parents, components
		launch(j, componentsKernel, patches, gpu.Arrays{"parents": parents, "components": components, "best": best, "sizes": sizes})
		before = b.count
		b, err = sumBordersGPU(j, b, components, shift)
	}
	return components, err
}

func (g *guides) leadGPU(ctx context.Context, f followers, areLinks bool, normals *device.Array[float32], up vec) error {
	return g.cloud.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		j.Stage("follow")
		byRow := uint32(0)
		if areLinks {
			byRow = 1
		}
		launch(j, forPoints(followKernel, g.cloud), f.asked.Len, gpu.Arrays{
			"points": g.cloud.Columns[0].Buffer, "guides": g.records.Buffer,
			"followers": f.cloud.Columns[0].Buffer, "asked": f.asked.Buffer, "rows": f.rows.Buffer, "normals": normals.Buffer,
		}, uint32(f.k), byRow, uint32(up.y))
		return nil
	})
}
