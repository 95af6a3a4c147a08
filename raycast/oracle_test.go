package raycast_test

import (
	"math"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/raycast"
	"github.com/voxcast/voxcast/voxel"
)

// fixture is a scene with its voxels on the host.
type fixture struct {
	*raycast.Scene
	grids  []*voxel.Grid
	voxels []*geom.Voxels
}

// lattice is the makings of a grid.
type lattice struct {
	origin geom.Vec3
	size   float64
	cells  []geom.Vec3
	grey   bool
}

func newFixture(t *testing.T, device *engine.Device, lattices ...lattice) fixture {
	t.Helper()
	var f fixture
	var geometries []raycast.Geometry
	for _, l := range lattices {
		var points []float64
		var colors []float32
		for i, cell := range l.cells {
			center := l.origin.Add(cell.Add(geom.Vec3{0.5, 0.5, 0.5}).Scale(l.size))
			points = append(points, center[:]...)
			if !l.grey {
				colors = append(colors, float32(i%7)/8, float32(i%5)/4, 1)
			}
		}
		cloud := geom.NewCloud(points)
		cloud.Colors = colors
		grid := must(voxel.NewGrid(t.Context(), device, cloud, voxel.GridOptions{Size: l.size, Origin: &l.origin}))
		t.Cleanup(func() { _ = grid.Close() })
		f.grids, f.voxels, geometries = append(f.grids, grid), append(f.voxels, must(grid.Read(t.Context()))), append(geometries, grid)
	}
	f.Scene = newScene(t, device, geometries...)
	return f
}

// crossing returns the interval of t in which a ray is inside a voxel grown by margin voxels on every side, and the t
// at which it enters the voxel's slab on each axis. On an axis that the ray does not move along there is no margin:
// the voxel owns its lower face and not its upper one, exactly.
func crossing(v *geom.Voxels, row int, ray []float64, margin float64) (enter, leave float64, entries geom.Vec3) {
	enter, leave = math.Inf(-1), math.Inf(1)
	for axis := range 3 {
		from := (ray[axis]-v.Origin[axis])/v.Size - float64(v.Index[3*row+axis])
		if speed := ray[3+axis] / v.Size; speed != 0 {
			a, b := (-margin-from)/speed, (1+margin-from)/speed
			entries[axis] = min(a, b)
			enter, leave = max(enter, min(a, b)), min(leave, max(a, b))
		} else if entries[axis] = math.Inf(-1); from < 0 || from >= 1 {
			return 1, 0, entries
		}
	}
	return enter, leave, entries
}

// firstHit tries every voxel.
func (f fixture) firstHit(ray []float64, near, far, margin float64) float64 {
	first := math.Inf(1)
	for _, v := range f.voxels {
		for row := range v.Len() {
			if enter, leave, _ := crossing(v, row, ray, margin); max(enter, near) < leave && max(enter, near) <= far {
				first = min(first, max(enter, near))
			}
		}
	}
	return first
}

// judge checks every field of every hit. A ray that grazes a voxel may go either way, so t must lie between the first
// hit on slightly grown voxels and that on slightly shrunk ones. It returns the number of hits.
func (f fixture) judge(t *testing.T, hits *raycast.Hits, rays []float64, near, far, margin float64) (found int) {
	t.Helper()
	if len(hits.T) != len(rays)/6 {
		t.Fatalf("%d results for %d rays", len(hits.T), len(rays)/6)
	}
	for i, got := range hits.T {
		ray, at := rays[6*i:][:6], float64(got)
		earliest, latest := f.firstHit(ray, near, far, margin), f.firstHit(ray, near, far, -margin)
		if rounding := 1e-6 * math.Abs(float64(min(got, math.MaxFloat32))); !(at >= earliest-rounding && at <= latest+rounding) {
			t.Fatalf("ray %d %v: t is %g, want %g to %g", i, ray, got, earliest, latest)
		}
		normal, cell, color := hits.Normals[3*i:][:3], hits.VoxelIndex[3*i:][:3], hits.Colors[3*i:][:3]
		if math.IsInf(at, 1) {
			if hits.GeometryIDs[i]&hits.PrimitiveIDs[i] != raycast.InvalidID || !slices.Equal(cell, []int32{-1, -1, -1}) ||
				!slices.Equal(slices.Concat(normal, color), make([]float32, 6)) {
				t.Fatalf("ray %d misses, but has ids %d and %d, cell %v, normal %v and colour %v", i, hits.GeometryIDs[i], hits.PrimitiveIDs[i], cell, normal, color)
			}
			continue
		}
		found++
		v, row := f.voxels[hits.GeometryIDs[i]], int(hits.PrimitiveIDs[i])
		wantColor := make([]float32, 3)
		if v.Colors != nil {
			wantColor = v.Colors[3*row:][:3]
		}
		if !slices.Equal(cell, v.Index[3*row:][:3]) || !slices.Equal(color, wantColor) {
			t.Fatalf("ray %d: cell %v and colour %v are not those of row %d", i, cell, color, row)
		}
		enter, leave, _ := crossing(v, row, ray, margin)
		if rounding := 1e-6 * math.Abs(at); at < enter-rounding || at > leave+rounding {
			t.Fatalf("ray %d %v is in voxel %v from %g to %g, not at %g", i, ray, cell, enter, leave, at)
		}
		_, _, entries := crossing(v, row, ray, -margin)
		axis := slices.IndexFunc(normal, func(x float32) bool { return x != 0 })
		if axis < 0 || normal[0]*normal[0]+normal[1]*normal[1]+normal[2]*normal[2] != 1 || float64(normal[axis])*ray[3+axis] >= 0 || entries[axis] < enter {
			t.Fatalf("ray %d %v does not enter voxel %v by the face with normal %v", i, ray, cell, normal)
		}
	}
	return found
}
