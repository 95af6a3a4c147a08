package raycast

import (
	"context"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/parallel"
)

// hit is the nearest hit of one ray so far.
type hit struct {
	grid   *sceneGrid // nil for none
	t      float32
	row    uint32
	normal [3]float32
}

func (s *Scene) castCPU(ctx context.Context, rays Rays, count int, limits window, hits *Hits) error {
	at := rays.at()
	return parallel.For(ctx, count, 1024, func(_, first, end int) {
		for i := first; i < end; i++ {
			nearest := hit{t: limits.far}
			if r := at(i); r.valid() {
				for g := range s.grids {
					s.grids[g].cast(r, limits.near, &nearest)
				}
			}
			hits.set(i, nearest)
		}
	})
}

// cast replaces nearest if the ray hits the grid before it.
func (g *sceneGrid) cast(r ray, near float32, nearest *hit) {
	origin, inReach := g.inCells(r.origin)
	if !inReach {
		return
	}
	longest := r.longest()
	inCells := ray{origin, geom.Vec3{r.direction[0] / longest, r.direction[1] / longest, r.direction[2] / longest}}
	// The walk may go a little further, so that only the test on the rounded t decides at the window's end.
	tPerCell := g.Size / longest
	far := float64(nearest.t) / tPerCell
	found, ok := walkTree(g.tree, g.Extent, inCells, float64(near)/tPerCell, far+1e-5*math.Abs(far))
	t := max(float32(found.t*tPerCell), near)
	if !ok || t > nearest.t || (t == nearest.t && nearest.grid != nil) {
		return
	}
	*nearest = hit{grid: g, t: t, row: g.tree.Rows.Host[found.slot]}
	nearest.normal[found.axis] = float32(-math.Copysign(1, r.direction[found.axis]))
}

func (h *Hits) set(i int, found hit) {
	t, geometry, primitive, cell := float32(math.Inf(1)), uint32(InvalidID), uint32(InvalidID), []int32{-1, -1, -1}
	if grid := found.grid; grid != nil {
		t, geometry, primitive, cell = found.t, grid.id, found.row, grid.Cells.Host[3*int(found.row):]
		if grid.Colors != nil {
			copy(rowsIn(h.Colors, 3, i, 1), grid.Colors.Host[3*int(found.row):])
		}
	}
	copy(rowsIn(h.Normals, 3, i, 1), found.normal[:])
	copy(rowsIn(h.VoxelIndex, 3, i, 1), cell)
	if h.T != nil {
		h.T[i] = t
	}
	if h.GeometryIDs != nil {
		h.GeometryIDs[i] = geometry
	}
	if h.PrimitiveIDs != nil {
		h.PrimitiveIDs[i] = primitive
	}
}
