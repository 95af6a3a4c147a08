package bvh

import (
	"context"
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/internal/gpu"
	"github.com/voxcast/voxcast/internal/resident"
)

// fitToRoom gives a slender soup sleeves, unless they would keep it from fitting or being cast at.
func (t *Tree) fitToRoom(ctx context.Context) error {
	const castBindings = 7 // besides the nodes
	limits := t.device.GPU.Limits
	t.sleeved = t.Slender
	segments := gpu.Groups(t.nodesBytes(), int(limits.BindingBytes))
	if t.sleeved && (segments == 1 || castBindings+4*segments <= limits.StorageBindings) && t.checkRoom(ctx) == nil {
		return nil
	}
	t.sleeved = false
	return t.checkRoom(ctx)
}

// checkRoom refuses a tree that cannot fit, with a budget in which it does. It follows buildGPU and NewWinding.
func (t *Tree) checkRoom(ctx context.Context) error {
	device, n := t.device.GPU, t.Len()
	budget, kept, err := device.Room(ctx)
	if err != nil {
		return err
	}
	var (
		throughout = []int{4 * len(t.Corners), 4 * len(t.Splits), 4 * len(t.unseen), 16 * n, 8 * n, triangleBytes * n, 2 * spanBytes * n}
		leaves     = slices.Concat(throughout, []int{4 * len(t.Vertices), 4 * n})
		nodes      = slices.Concat(throughout, []int{t.nodesBytes(), 4 * len(t.Colors)})
		winding    = []int{triangleBytes * n, t.nodesBytes(), spanBytes * n, 2 * spanBytes * n, 4 * len(t.Splits)}
	)
	if t.Colors != nil {
		winding = append(winding, 4*len(t.Corners), 4*len(t.Splits), 4*len(t.Colors))
	}
	const mebibyte = 1 << 20
	tables := int64(n / 16) // of the bounds, which stay until the build ends
	need := resident.Budget(kept + tables + max(device.Footprint(leaves...), device.Footprint(nodes...), device.Footprint(winding...)))
	if need <= budget {
		return nil
	}
	return fmt.Errorf("%w: the tree over %d triangles cannot be split, and needs %d MiB of device memory, but the budget is %.1f MiB; raise it (--memory) or use the cpu device",
		gpu.ErrTooLarge, n, (need+mebibyte-1)/mebibyte, float64(budget)/mebibyte)
}
