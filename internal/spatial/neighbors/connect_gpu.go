package neighbors

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

var (
	linkKernel   = gpu.Declare("neighbors/link", gpu.Reads(WalkBuffers+" splits counts"), gpu.Writes("labels parents"), gpu.Flags("DOUBLE COUNTED"))
	rootsKernel  = gpu.Declare("neighbors/roots", gpu.Reads("sorted"), gpu.Writes("labels parents least_rows"), gpu.Flags("LAST"))
	rangesKernel = gpu.Declare("neighbors/ranges", gpu.Reads("labels"), gpu.Writes("ranges"))
	joinKernel   = gpu.Declare("neighbors/join", gpu.Reads(WalkBuffers+" splits labels ranges"), gpu.Writes("parents"),
		gpu.Flags("DOUBLE"), gpu.Always("PRUNED"), gpu.Unbounded)
	firstsKernel = gpu.Declare("neighbors/firsts", gpu.Reads("order labels least_rows"), gpu.Writes("firsts"))
	spreadKernel = gpu.Declare("neighbors/spread", gpu.Reads(WalkBuffers+" splits labels ranges"), gpu.Writes("spread"),
		gpu.Flags("DOUBLE"), gpu.Always("PRUNED"), gpu.Unbounded)
)

// labeledTree is a tree with a label for each slot, which is a place in its sorted points.
type labeledTree struct {
	*Tree
	job        *gpu.Job
	mostSquare float64
	arrays     gpu.Arrays
}

func (t *Tree) labeled(j *gpu.Job, mostSquare float64) labeledTree {
	slots := int(t.Shape.Leaves * t.Shape.LeafSize)
	return labeledTree{t, j, mostSquare, t.With(gpu.Arrays{
		"order": t.order, "splits": gpu.Upload(j, t.points.splits), "labels": prim.Filled(j, slots, None), "ranges": j.Alloc(16 * int(t.Shape.Leaves)),
	})}
}

func (l labeledTree) launch(kernel gpu.Kernel, threads int, params any) {
	l.job.Launch(kernel, gpu.Groups(threads, gpu.Threads), params, l.arrays.For(kernel))
}

// ask launches a kernel that includes wgsl/lib/neighbor_own.wgsl, with its one further parameter.
func (l labeledTree) ask(kernel gpu.Kernel, threads int, last uint32) {
	l.launch(l.Kernel(kernel), threads, struct {
		Shape
		MostSquare         float64
		Count, Items, Last uint32
	}{l.Shape, l.mostSquare, uint32(l.points.Len), uint32(len(l.points.splits) - 1), last})
}

func (l labeledTree) findRanges() {
	for first := l.Shape.Leaves; first > 0; first /= 2 {
		l.launch(rangesKernel, int(first), struct {
			Shape
			First uint32
		}{l.Shape, first})
	}
}

func (ix *Index) connectGPU(ctx context.Context, mostSquare float64, counts *device.Array[uint32], minPoints uint32) (firsts *device.Array[uint32], err error) {
	n := ix.Len()
	if err := ix.run(ctx, func(j *gpu.Job) error {
		j.Stage("link")
		l := ix.tree.labeled(j, mostSquare)
		if l.arrays["parents"] = j.Zeros(4 * n); counts != nil {
			l.arrays["counts"] = counts.Buffer
		}
		l.ask(linkKernel.With("COUNTED", counts != nil), n, minPoints)
		j.Stage("join")
		for _, stride := range []uint32{max(1, l.Shape.LeafSize), 1} {
			l.launch(rootsKernel, n, uint32(n))
			l.findRanges()
			l.ask(joinKernel, gpu.Groups(n, int(stride)), stride)
		}
		j.Stage("firsts")
		l.arrays["least_rows"], l.arrays["firsts"] = prim.Filled(j, n, None), j.Alloc(4*n)
		l.launch(rootsKernel.With("LAST", true), n, uint32(n))
		l.launch(firstsKernel, n, uint32(n))
		firsts = device.Keep[uint32](j, ix.Device(), l.arrays["firsts"], n)
		return nil
	}); err != nil {
		return nil, err
	}
	return firsts, nil
}

func (ix *Index) spreadGPU(ctx context.Context, mostSquare float64, labels *device.Array[uint32]) (spread *device.Array[uint32], err error) {
	n := ix.Len()
	if err := ix.run(ctx, func(j *gpu.Job) error {
		j.Stage("spread")
		l := ix.tree.labeled(j, mostSquare)
		prim.Gather{Source: labels.Buffer, Rows: l.order, Len: n, Width: 1}.Into(j, l.arrays["labels"])
		l.findRanges()
		l.arrays["spread"] = j.Alloc(4 * n)
		l.ask(spreadKernel, n, 0)
		spread = device.Keep[uint32](j, ix.Device(), l.arrays["spread"], n)
		return nil
	}); err != nil {
		return nil, err
	}
	return spread, nil
}
