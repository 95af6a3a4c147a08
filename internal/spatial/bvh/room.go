package bvh

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// HostNeed returns what the host takes to build the tree over meshes, of which any may be nil.
func HostNeed(dev *device.Device, meshes []*geom.Mesh) memory.Need {
	const vertexBytes, besideGPU, onCPU = 24, 16, 192
	const later = 192 // for smooth normals, or to find what is inside
	triangles, vertices := 0, 0
	for _, mesh := range meshes {
		if mesh != nil && mesh.Vertices.Points.Validate() == nil {
			triangles, vertices = triangles+mesh.Len(), vertices+mesh.Vertices.Len()
		}
	}
	each := besideGPU
	if dev.GPU == nil {
		each = onCPU
	}
	return memory.Need{Count: triangles, Each: each + vertexBytes*vertices/max(1, triangles), Later: later, What: "triangles and their tree", Remedy: func(most int) string {
		return fmt.Sprintf("simplify the scene to %s triangles", humanize.Comma(int64(most)))
	}}
}

// fitToRoom gives a slender soup capsules, unless they would keep it from fitting or being cast at.
func (t *Tree) fitToRoom(ctx context.Context) error {
	const castBindings = 8 // if no buffer is in segments
	limits := t.device.GPU.Limits
	t.hasCapsules = t.Slender
	// A segment is at least half a binding, and the triangles take no more of them than the nodes.
	filled := gpu.Groups(t.nodesBytes(), int(limits.BindingBytes))
	bindable := filled == 1 || castBindings+2*2*filled <= limits.StorageBindings
	if t.hasCapsules && bindable && t.checkRoom(ctx) == nil {
		return nil
	}
	t.hasCapsules = false
	return t.checkRoom(ctx)
}

// checkRoom refuses a tree that cannot fit, with a budget in which it does. It follows buildGPU, and leaves room for a Winding.
func (t *Tree) checkRoom(ctx context.Context) error {
	dev, n := t.device.GPU, t.Len()
	budget, kept, err := dev.Room(ctx)
	if err != nil {
		return err
	}
	var (
		throughout = []int{4 * len(t.Corners), 4 * len(t.Splits), 4 * len(t.unseen), 6 * 4, 16 * n, 8 * n, triangleBytes * n, 2 * spanBytes * n}
		leaves     = slices.Concat(throughout, []int{4 * len(t.Vertices), 4 * n})
		nodes      = slices.Concat(throughout, []int{t.nodesBytes(), 4 * len(t.Colors)})
		winding    = []int{triangleBytes * n, t.nodesBytes(), triangleBytes * windingItems(n)}
	)
	if t.Colors != nil {
		winding = append(winding, 4*len(t.Corners), 4*len(t.Splits), 4*len(t.Colors))
	}
	const mebibyte = 1 << 20
	need := device.Budget(kept + max(dev.Footprint(leaves...), dev.Footprint(nodes...), dev.Footprint(winding...)))
	if need <= budget {
		return nil
	}
	return fmt.Errorf("%w: the tree over %d triangles cannot be split, and needs %d MiB of device memory, but the budget is %.1f MiB; raise it (--memory) or use the cpu device",
		gpu.ErrTooLarge, n, (need+mebibyte-1)/mebibyte, float64(budget)/mebibyte)
}
