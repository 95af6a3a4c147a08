package workload

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/viewer/viewerclient"
)

// viewerMarchEvery is marchEvery for a whole lap of hit maps.
const viewerMarchEvery = 53

// viewerTruth restates the grid that the viewer should hold, whose origin is half a voxel below the points.
type viewerTruth struct {
	denseGrid
	origin geom.Vec3
	size   float64
}

func newViewerTruth(input *geom.Cloud, size float64) *viewerTruth {
	box, _ := input.Bounds()
	g := &viewerTruth{origin: box.Min.Sub(geom.Vec3{size / 2, size / 2, size / 2}), size: size}
	for axis, last := range cellOf(g.inCells(box.Max)) {
		g.extent[axis] = last + 1
	}
	g.occupied = make([]uint64, g.extent[0]*g.extent[1]*g.extent[2]/64+1)
	for i := range input.Len() {
		cell := cellOf(g.inCells(input.Point(i)))
		key := g.cellKey(cell[:])
		g.occupied[key/64] |= 1 << (key % 64)
	}
	return g
}

func (g *viewerTruth) inCells(p geom.Vec3) geom.Vec3 {
	for axis := range p {
		p[axis] = (p[axis] - g.origin[axis]) / g.size
	}
	return p
}

func cellOf(p geom.Vec3) [3]int32 {
	return [3]int32{int32(math.Floor(p[0])), int32(math.Floor(p[1])), int32(math.Floor(p[2]))}
}

// checkShot requires every hit to lie on a voxel, the marched rays to pass through none before their hit, and the
// colours to show more than an outline. It returns the number of hits.
func (g *viewerTruth) checkShot(s shot) (hits int, err error) {
	camera, err := geom.LookAt(s.camera.Eye, s.camera.Target, s.camera.Up, s.camera.FOV, s.camera.Width, s.camera.Height)
	if err != nil {
		return 0, err
	}
	if len(s.Depth) != camera.Width*camera.Height || s.Mode != "shaded" || s.Quality != "fine" {
		return 0, fmt.Errorf("it is %dx%d, %s and %s", s.Width, s.Height, s.Mode, s.Quality)
	}
	origin, unprojection, colors := g.inCells(camera.Eye), camera.Unprojection(), map[[3]uint8]bool{}
	for ray, depth := range s.Depth {
		pixel := geom.Vec3{float64(ray%camera.Width) + 0.5, float64(ray/camera.Width) + 0.5, 1}
		direction, t := unprojection.Apply(pixel).Scale(1/g.size), float64(depth)
		if !math.IsInf(t, 1) {
			hits++
			colors[[3]uint8(s.Color[3*ray:])] = true
			if !g.touches(origin.Add(direction.Scale(t))) {
				return 0, fmt.Errorf("ray %d ends at t = %g, which is on no voxel", ray, t)
			}
		}
		if ray%viewerMarchEvery == 0 && g.isBlocked(origin, direction, t) {
			return 0, fmt.Errorf("ray %d passes through a voxel before t = %g", ray, t)
		}
	}
	if hits > 10 && len(colors) == 1 {
		return 0, errors.New("all its hits have one colour")
	}
	return hits, nil
}

// touches reports whether p, in cell units, lies on the surface of an occupied cell.
func (g *viewerTruth) touches(p geom.Vec3) bool {
	for corner := range 8 {
		cell := cellOf(p.Add(geom.Vec3{float64(corner&1) - 0.5, float64(corner>>1&1) - 0.5, float64(corner>>2) - 0.5}))
		if g.has(g.cellKey(cell[:])) && math.Abs(depthIn(cell[:], p)) <= graze {
			return true
		}
	}
	return false
}

// checkRoot requires the right number of voxels, and a root tile of exactly the coarse cells that hold one.
func (g *viewerTruth) checkRoot(root viewerclient.Tile, voxels int) error {
	if want := math.Ldexp(g.size, root.Level); root.CellSize != want {
		return fmt.Errorf("its cells are %g wide, not %g", root.CellSize, want)
	}
	want, got, count := map[[3]int32]bool{}, map[[3]int32]bool{}, 0
	corner := g.inCells(root.Corner)
	for word, mask := range g.occupied {
		for ; mask != 0; mask &= mask - 1 {
			key := int32(64*word + bits.TrailingZeros64(mask))
			center := geom.Vec3{float64(key%g.extent[0]) + 0.5, float64(key/g.extent[0]%g.extent[1]) + 0.5, float64(key/g.extent[0]/g.extent[1]) + 0.5}
			want[cellOf(center.Sub(corner).Scale(g.size/root.CellSize))] = true
			count++
		}
	}
	for cell := range slices.Chunk(root.Cells, 4) {
		got[[3]int32{int32(cell[0]), int32(cell[1]), int32(cell[2])}] = true
	}
	if voxels != count {
		return fmt.Errorf("the grid has %d voxels, not %d", voxels, count)
	}
	if len(root.Cells) != 4*len(want) || !maps.Equal(got, want) {
		return fmt.Errorf("its %d cells are not the %d that hold voxels", len(root.Cells)/4, len(want))
	}
	return nil
}
