package trace

import (
	"context"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/spatial/bvh"
)

// shortlistWords is SHORTLIST of wgsl/trace/shortlist.wgsl.
const shortlistWords = 16

// eachNearest calls use, on all cores, with the equally near triangles of each point that can be answered.
// They are the same on every device: a GPU narrows them down to a few, and the host measures those as cpu does.
func (s *Scene) eachNearest(ctx context.Context, tree *bvh.Tree, points Points, use func(i int, local bvh.Vec, ties []bvh.Nearest)) error {
	if s.device.GPU == nil {
		return parallel.For(ctx, points.count, 256, func(_, first, end int) {
			var ties []bvh.Nearest
			for i := first; i < end && ctx.Err() == nil; i++ {
				if local, ok := s.local(points, i); ok {
					ties = tree.Closest(local, ties)
					use(i, local, ties)
				}
			}
		})
	}
	if err := tree.Fetch(ctx); err != nil {
		return err
	}
	return s.eachPointBatch(ctx, tree, points, func(b *pointBatch) error {
		b.arrays["shortlists"], b.arrays["splits"] = b.Zeros(4*shortlistWords*b.count), gpu.Upload(b.Job, tree.Splits)
		b.launch("closest", tree.Kernel(shortlistKernel))
		words := make([]uint32, shortlistWords*b.count)
		if err := gpu.Download(b.Job, words, b.arrays["shortlists"]); err != nil {
			return err
		}
		return b.measureShortlists(ctx, words, use)
	})
}

func (b *pointBatch) measureShortlists(ctx context.Context, words []uint32, use func(i int, local bvh.Vec, ties []bvh.Nearest)) (err error) {
	var onHost *bvh.Tree // for the points that too many triangles are about as near to
	for list := range slices.Chunk(words, shortlistWords) {
		if list[0] >= shortlistWords {
			if onHost, err = b.tree.OnHost(ctx); err != nil {
				return err
			}
			break
		}
	}
	return parallel.For(ctx, b.count, 256, func(_, first, end int) {
		var ties []bvh.Nearest
		triangles := make([]bvh.Triangle, shortlistWords)
		for i := first; i < end && ctx.Err() == nil; i++ {
			list := words[shortlistWords*i:]
			switch count := list[0]; {
			case count == 0:
				continue
			case count >= shortlistWords:
				ties = onHost.Closest(b.local(i), ties)
			default:
				for k, index := range list[1:][:count] {
					triangles[k] = b.tree.Triangle(index)
				}
				ties = bvh.ClosestOf(triangles[:count], b.local(i), ties)
			}
			use(b.first+i, b.local(i), ties)
		}
	})
}
