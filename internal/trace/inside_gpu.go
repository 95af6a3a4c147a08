package trace

import (
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/spatial/bvh"
)

// flipSigns negates the answers of the batch's points that are inside.
func (t *insideTest) flipSigns(tree *bvh.Tree, b *pointBatch) {
	b.arrays["by_winding"] = gpu.Upload(b.Job, t.byWinding)
	if t.directions != nil {
		var padded []float32
		for _, d := range t.directions {
			padded = append(padded, d[0], d[1], d[2], 0)
		}
		b.arrays["directions"], b.params.Samples = gpu.Upload(b.Job, padded), uint32(len(t.directions))
		b.launch("parity", tree.Kernel(insideParityKernel))
	}
	if t.winding != nil {
		b.arrays["dipoles"] = t.winding.Dipoles
		b.launch("winding", tree.Kernel(insideWindingKernel))
	}
}
