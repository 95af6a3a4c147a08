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

// checkRoom refuses a tree that cannot fit, with a budget in which it does.
func (t *Tree) checkRoom(ctx context.Context) error {
	dev, n := t.device.GPU, t.Len()
	budget, kept, err := dev.Room(ctx)
	if err != nil {
		return err
	}
	const mebibyte = 1 << 20
	if need := device.Budget(kept + t.footprint()); need > budget {
		return fmt.Errorf("%w: the tree over %d triangles cannot be split, and needs %d MiB of device memory, but the budget is %.1f MiB; raise it (--memory) or use the cpu device",
			gpu.ErrTooLarge, n, (need+mebibyte-1)/mebibyte, float64(budget)/mebibyte)
	}
	return nil
}

// footprint follows buildGPU, and leaves room for a Winding.
func (t *Tree) footprint() int64 {
	n := t.Len()
	var (
		finished = []int{triangleBytes * n, nodeBytes * n}
		input    = []int{12 * t.vertices, 12 * n, 4 * len(t.Splits)}
		building = slices.Concat(finished, input, []int{4 * len(t.unseen), 6 * 4, 4, 4 * n, spansBytes(n)})
		winding  = slices.Concat(finished, []int{triangleBytes * windingItems(n)})
	)
	if t.HasColors { // which are as large as the vertices
		building, winding = append(building, input[0]), append(winding, input...)
	}
	return max(t.device.GPU.Footprint(building...), t.device.GPU.Footprint(winding...))
}
