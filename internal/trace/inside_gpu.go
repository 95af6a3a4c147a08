package trace

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// flipSigns negates the answers of the batch's points that are inside. Behind is their part of behindSheets.
func (t *insideTest) flipSigns(b *pointBatch, behind []int32) {
	if t.bodies == nil {
		var padded []float32
		for _, d := range t.directions {
			padded = append(padded, d[0], d[1], d[2], 0)
		}
		b.arrays["directions"], b.params.Samples = gpu.Upload(b.Job, padded), uint32(len(t.directions))
		b.launch("parity", b.tree.Kernel(insideParityKernel))
		return
	}
	if behind != nil {
		b.arrays["turns"] = gpu.Upload(b.Job, behind)
	} else {
		b.arrays["turns"] = b.Zeros(4 * b.count)
	}
	if t.closed != nil {
		b.arrays["weights"], b.arrays["splits"] = t.closedBuffer, gpu.Upload(b.Job, b.tree.Splits)
		b.launch("crossings", b.tree.Kernel(insideClosedKernel))
	}
	b.arrays["items"], b.params.Items = t.holedBuffer, uint32(len(t.holed))
	b.launch("winding", insideWindingKernel)
}

// settleSigns decides, as cpu does, the points whose winding number flipSigns found too near a half for float32.
func (t *insideTest) settleSigns(ctx context.Context, b *pointBatch, answers []float32) error {
	if t.bodies == nil || t.holed == nil {
		return nil
	}
	marked := make([]int32, b.count)
	if err := gpu.Download(b.Job, marked, b.arrays["turns"]); err != nil {
		return err
	}
	return parallel.For(ctx, b.count, 1<<10, func(_, first, end int) {
		for i := first; i < end; i++ {
			if marked[i]&1 == 1 && t.encloses(b.local(i), marked[i]>>1) {
				answers[i] = negated(answers[i])
			}
		}
	})
}
