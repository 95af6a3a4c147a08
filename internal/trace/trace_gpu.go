package trace

import (
	"maps"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
)

// The kinds of cast, which wgsl/lib/answers.wgsl describes.
const (
	nearestHit = "NEAREST"
	anyHit     = "ANY"
	everyHit   = "EVERY"
)

// meshParams mirrors Params in wgsl/trace/cast_mesh.wgsl.
type meshParams struct {
	Batch  batchParams
	Origin place
	Scale  float32
	Root   uint32
	Share  uint32
}

// gridParams mirrors Params in wgsl/trace/cast_grid.wgsl.
type gridParams struct {
	Batch             batchParams
	Origin            place
	FirstCell         [3]int32
	Levels            uint32
	Cells             [3]int32
	Root              uint32
	Size, InverseSize float64
	EyeCell           [3]int32
	Geometry          uint32
	EyeOffset         [3]float32
}

// trace casts a batch at each grid and at the triangles, into the arrays of that kind of cast. It reports whether
// anything was within reach; if not, the arrays are untouched.
func (s *Scene) trace(b batch, kind string, w window, mode uint32, answers gpu.Arrays) (reached bool) {
	b.Stage("cast")
	forGrids, workgroups := b.layout(w, mode)
	forMeshes := forGrids
	if w.clip != nil {
		forGrids, forMeshes = forGrids.clippedTo(w.clip.grids, b.anchor), forMeshes.clippedTo(w.clip.meshes, b.anchor)
	}
	arrays := maps.Clone(answers)
	arrays["rays"] = b.rays
	for _, grid := range s.grids {
		params := gridParams{
			Batch: forGrids, Origin: b.placeOf(grid.Origin), Geometry: grid.id, Size: grid.Size, InverseSize: 1 / grid.Size,
			FirstCell: grid.First, Levels: uint32(grid.tree.Levels), Cells: grid.Extent, Root: uint32(grid.tree.Root()),
		}
		if b.hasEye && !params.locateEye(grid, b) {
			continue
		}
		arrays["nodes"], arrays["rows"] = grid.tree.Nodes.Buffer, grid.tree.Rows.Buffer
		b.Launch(castGridKernel.With(kind, true).With("DOUBLE", b.double).With("EYE", b.hasEye), workgroups, &params, arrays)
		if reached = true; kind == nearestHit {
			forGrids.Mode, forMeshes.Mode = 0, 0
		}
	}
	if tree := s.meshes; tree != nil {
		maps.Copy(arrays, tree.Buffers)
		share := forMeshes.raysPerThread(tree.Slender)
		params := meshParams{forMeshes, b.placeOf(tree.Origin), float32(tree.Scale), tree.Root(), uint32(share)}
		kernel := tree.Kernel(castMeshKernel).With(kind, true).With("DOUBLE", b.double).With("SHARING", share > 1 || tree.Slender).Loaded(share)
		b.Launch(kernel, gpu.Groups(workgroups*gpu.Threads/gpu.NarrowThreads, share), &params, arrays.For(kernel))
	}
	return reached || s.meshes != nil
}

// raysPerThread lets threads take several rays where enough workgroups are left to fill a large GPU. The rays of an
// image's tile gain nothing by it, since their walks are alike, except among slivers.
func (p batchParams) raysPerThread(slender bool) int {
	const fillingRays = 1000 * gpu.Threads
	most := 8
	if p.Width != 0 {
		if !slender {
			return 1
		}
		most = 4
	}
	return max(1, min(most, int(p.Count/fillingRays)))
}

// locateEye does once what locate_origin would do for each ray, and reports whether the eye is within reach.
func (p *gridParams) locateEye(grid sceneGrid, b batch) bool {
	var eye geom.Vec3
	inReach := grid.inCells(&eye, &b.anchor)
	for axis, x := range eye {
		if math.Abs(x) > 5e8 {
			p.EyeOffset[axis] = float32(x)
		} else { // rounded down, so that the offset stays below 1
			p.EyeCell[axis] = int32(math.Floor(x))
			p.EyeOffset[axis] = float32(math.Floor((x-math.Floor(x))*0x1p24) / 0x1p24)
		}
	}
	return inReach
}
