package trace

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/spatial/bvh"
)

// pointBatch is some consecutive points, ready on a GPU beside a tree.
type pointBatch struct {
	*gpu.Job
	first, count int
	tree         *bvh.Tree
	points       Points
	arrays       gpu.Arrays
	params       pointParams
}

// pointParams mirrors wgsl/lib/points.wgsl.
type pointParams struct {
	Count, Root, Samples, Items uint32
	Unit                        float32
	IsOrdered, Turn             uint32
}

// FewestOrdered returns the size from which a batch of points is put in order. A smaller one leaves the GPU partly
// idle, so that it gains nothing from further launches.
func FewestOrdered(dev *gpu.Device) int { return 4 * dev.Width() * gpu.Threads }

func (s *Scene) eachPointBatch(ctx context.Context, tree *bvh.Tree, points Points, work func(*pointBatch) error) error {
	return inPieces(s.device, points.count, func(first, count int) (int, error) {
		return first + count, s.device.GPU.Run(ctx, func(j *gpu.Job) error {
			locals := gpu.UploadMade(j, 3*count, func(locals []float32, at int) { points.fill(tree.Soup, locals, 3*first+at) })
			b := &pointBatch{
				Job: j, first: first, count: count, tree: tree, points: points,
				params: pointParams{Count: uint32(count), Root: tree.Root(), Unit: float32(1 / tree.Scale)},
				arrays: tree.With(gpu.Arrays{"points": locals, "order": j.Alloc(0)}),
			}
			if count >= FewestOrdered(s.device.GPU) {
				b.orderByPlace()
			}
			return work(b)
		})
	})
}

func (b *pointBatch) local(i int) bvh.Vec {
	return b.tree.Local(b.points.at(b.points.first + b.first + i))
}

func (b *pointBatch) launch(stage string, kernel gpu.Kernel) {
	b.Stage(stage)
	b.Launch(kernel, gpu.Groups(b.count, gpu.Threads), &b.params, b.arrays.For(kernel))
}

// orderByPlace takes the points along a Morton curve. Threads that run together then walk much the same nodes.
func (b *pointBatch) orderByPlace() {
	const keyBits = 30
	keys := prim.NewKeys(b.Job, b.count, false)
	b.arrays["keys"] = keys.Low
	b.launch("order", pointKeysKernel)
	keys, b.arrays["order"] = prim.Sort(b.Job, keys, keyBits)
	keys.Free(b.Job)
	b.params.IsOrdered = 1
}

// findDistances sets the batch's answers. Its constants are those of wgsl/trace/closest.wgsl.
func (b *pointBatch) findDistances() {
	const stride, scouts, hinted = 64, 1, 2
	kernel, count := b.tree.Kernel(closestKernel), gpu.Groups(b.count, stride)
	if b.arrays["hints"] = b.Zeros(4 * count); b.params.IsOrdered == 1 {
		b.params.Turn = scouts
		b.Stage("scouts")
		b.Launch(kernel, gpu.Groups(count, gpu.Threads), &b.params, b.arrays.For(kernel))
		b.params.Turn = hinted
	}
	b.launch("closest", kernel)
}
