package raycast

import (
	"cmp"
	"context"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/gpu"
	"github.com/voxcast/voxcast/internal/prim"
)

const (
	// Rays go in batches, so that device memory does not grow with their number.
	maxBatch = 1 << 21
	// budgetPerRay leaves a batch, at up to 96 bytes a ray, under a quarter of the memory budget.
	budgetPerRay = 400
	pixelTile    = 16
)

// castParams mirrors Params in wgsl/cast_grid.wgsl.
type castParams struct {
	FirstCell         [3]int32
	Levels            uint32
	Cells             [3]int32
	Root              uint32
	Origin            [3][2]float64
	Size, InverseSize float64
	EyeCell           [3]int32
	Width             uint32
	EyeOffset         [3]float32
	FirstRow          uint32
	Unprojection      [3][4]float32 // by columns
	Count, Geometry   uint32
	Near, Far         float32
}

func (s *Scene) castGPU(ctx context.Context, rays Rays, count int, limits window, hits *Hits) error {
	step := 1
	if rays.camera != nil {
		step = rays.camera.Width
	}
	batch := step * max(1, int(min(maxBatch, s.device.GPU.Budget()/budgetPerRay))/step)
	for first := 0; first < count; first += batch {
		if err := s.device.GPU.Run(ctx, func(j *gpu.Job) error {
			return s.castBatch(j, rays, first, min(batch, count-first), limits, hits)
		}); err != nil {
			return err
		}
	}
	return nil
}

func (s *Scene) castBatch(j *gpu.Job, rays Rays, first, n int, limits window, hits *Hits) error {
	kernel, workgroups := gpu.Kernel{File: "cast_grid"}, gpu.Groups(n, gpu.Threads)
	arrays := gpu.Arrays{}
	switch data := rays.array.Data.(type) {
	case []float32:
		arrays["rays"] = gpu.Upload(j, rowsIn(data, 6, first, n))
	case []float64:
		arrays["rays"], kernel = gpu.Upload(j, rowsIn(data, 6, first, n)), kernel.With("DOUBLE", true)
	default:
		kernel = kernel.With("CAMERA", true)
		workgroups = gpu.Groups(rays.camera.Width, pixelTile) * gpu.Groups(n/rays.camera.Width, pixelTile)
	}
	j.Stage("clear")
	t, normals := prim.Filled(j, n, math.Float32bits(float32(math.Inf(1)))), prim.Filled(j, 3*n, 0)
	geometries, primitives := prim.Filled(j, n, InvalidID), prim.Filled(j, n, InvalidID)
	arrays["t_hit"], arrays["geometry_ids"], arrays["primitive_ids"], arrays["normals"] = t, geometries, primitives, normals

	j.Stage("cast")
	for _, grid := range s.grids {
		params := grid.params(n, limits)
		if rays.camera != nil && !params.aim(grid, rays.camera, first) {
			continue
		}
		arrays["nodes"], arrays["rows"] = grid.tree.Nodes.Buffer, grid.tree.Rows.Buffer
		j.Launch(kernel, workgroups, &params, arrays)
	}

	j.Stage("look up")
	lookUp := func(wanted bool, onMiss uint32, source func(sceneGrid) *gpu.Buffer) *gpu.Buffer {
		if !wanted {
			return nil
		}
		values := prim.Filled(j, 3*n, onMiss)
		for _, grid := range s.grids {
			if buffer := source(grid); buffer != nil {
				prim.Gather{Source: buffer, Rows: primitives, Len: n, Width: 3, Tags: geometries, Tag: grid.id}.Into(j, values)
			}
		}
		return values
	}
	cells := lookUp(hits.VoxelIndex != nil, InvalidID, func(grid sceneGrid) *gpu.Buffer { return grid.Cells.Buffer })
	colors := lookUp(hits.Colors != nil, 0, sceneGrid.colorBuffer)

	return cmp.Or(
		download(j, rowsIn(hits.T, 1, first, n), t),
		download(j, rowsIn(hits.GeometryIDs, 1, first, n), geometries),
		download(j, rowsIn(hits.PrimitiveIDs, 1, first, n), primitives),
		download(j, rowsIn(hits.Normals, 3, first, n), normals),
		download(j, rowsIn(hits.VoxelIndex, 3, first, n), cells),
		download(j, rowsIn(hits.Colors, 3, first, n), colors),
	)
}

func download[E gpu.Word](j *gpu.Job, field []E, buffer *gpu.Buffer) error {
	if field == nil {
		return nil
	}
	return gpu.Download(j, field, buffer)
}

func (g sceneGrid) colorBuffer() *gpu.Buffer {
	if g.Colors == nil {
		return nil
	}
	return g.Colors.Buffer
}

func (g sceneGrid) params(count int, limits window) castParams {
	return castParams{
		FirstCell: g.First, Levels: uint32(g.tree.Levels), Cells: g.Extent, Root: uint32(g.tree.Root()),
		Origin: [3][2]float64{{g.Origin[0]}, {g.Origin[1]}, {g.Origin[2]}}, Size: g.Size, InverseSize: 1 / g.Size,
		Count: uint32(count), Geometry: g.id, Near: limits.near, Far: limits.far,
	}
}

// aim sets up a camera's rays from ray first on, as make_ray does for each ray of an array.
// It reports whether they could hit the grid.
func (p *castParams) aim(grid sceneGrid, camera *geom.Camera, first int) bool {
	p.Width, p.FirstRow = uint32(camera.Width), uint32(first/camera.Width)
	for axis, row := range camera.Unprojection() {
		for column, value := range row {
			p.Unprojection[column][axis] = float32(value)
		}
	}
	eye, inReach := grid.inCells(camera.Eye)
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
