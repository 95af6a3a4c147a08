package trace

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

var infinityBits = math.Float32bits(float32(math.Inf(1)))

// rowBytes is what each array of a NEAREST cast takes for a ray.
var rowBytes = map[string]int{"t_hit": 4, "geometry_ids": 4, "primitive_ids": 4, "uvs": 8, "normals": 12}

func allocNearest(j *gpu.Job, rays int) gpu.Arrays {
	arrays := gpu.Arrays{}
	for _, name := range slices.Sorted(maps.Keys(rowBytes)) { // in one order, so that the pool's blocks keep their bind group
		arrays[name] = j.Alloc(rowBytes[name] * rays)
	}
	return arrays
}

// findNearest returns the arrays of a NEAREST cast.
func (s *Scene) findNearest(b batch, limits window) gpu.Arrays {
	found := allocNearest(b.Job, b.count)
	if s.trace(b, nearestHit, limits, 1, found) {
		return found
	}
	b.Free(slices.Collect(maps.Values(found))...)
	return gpu.Arrays{
		"t_hit":         prim.Filled(b.Job, b.count, infinityBits),
		"geometry_ids":  prim.Filled(b.Job, b.count, InvalidID),
		"primitive_ids": prim.Filled(b.Job, b.count, InvalidID),
		"uvs":           prim.Filled(b.Job, 2*b.count, 0),
		"normals":       prim.Filled(b.Job, 3*b.count, 0),
	}
}

// castAndKeep returns the arrays of findNearest for all rays. It casts them at once if there is room.
func (s *Scene) castAndKeep(ctx context.Context, rays Rays, limits window) (all gpu.Arrays, err error) {
	keep := func(arrays func(*gpu.Job) gpu.Arrays) error {
		return s.device.GPU.Run(ctx, func(j *gpu.Job) error {
			all = arrays(j)
			j.Keep(slices.Collect(maps.Values(all))...)
			return nil
		})
	}
	err = keep(func(j *gpu.Job) gpu.Arrays { return s.findNearest(newBatch(j, rays, 0, rays.count), limits) })
	if !errors.Is(err, gpu.ErrTooLarge) {
		return all, err
	}
	if err := keep(func(j *gpu.Job) gpu.Arrays { return allocNearest(j, rays.count) }); err != nil {
		return nil, err
	}
	if err = eachBatch(ctx, s.device, rays, func(b batch) error {
		for name, found := range s.findNearest(b, limits) {
			b.Copy(all[name], rowBytes[name]*b.first, found, rowBytes[name]*b.count)
		}
		return nil
	}); err != nil {
		for _, buffer := range all {
			buffer.Free()
		}
	}
	return all, err
}

func (s *Scene) castBatch(b batch, limits window, sources []lightSource, hits *Hits) error {
	found := s.findNearest(b, limits)
	for _, l := range sources {
		if err := s.lightBatch(b, l, found); err != nil {
			return err
		}
	}
	b.Stage("look up")
	if hits.VoxelIndex != nil {
		found["cells"] = s.lookUp(b, found, InvalidID, func(grid sceneGrid) *gpu.Buffer { return grid.Cells.Buffer })
	}
	if hits.Colors != nil {
		found["colors"] = s.lookUpColors(b, found)
	}
	return cmp.Or(
		download(b, hits.T, 1, found["t_hit"]),
		download(b, hits.GeometryIDs, 1, found["geometry_ids"]),
		download(b, hits.PrimitiveIDs, 1, found["primitive_ids"]),
		download(b, hits.PrimitiveUVs, 2, found["uvs"]),
		download(b, hits.Normals, 3, found["normals"]),
		download(b, hits.VoxelIndex, 3, found["cells"]),
		download(b, hits.Colors, 3, found["colors"]),
	)
}

func (s *Scene) lookUpColors(b batch, found gpu.Arrays) *gpu.Buffer {
	colors := s.lookUp(b, found, 0, sceneGrid.colorBuffer)
	if s.meshes != nil && s.meshes.HasColors {
		arrays := s.meshes.With(found)
		arrays["colors"] = colors
		b.Launch(meshColorsKernel, gpu.Groups(b.count, gpu.Threads), []uint32{uint32(b.count), uint32(len(s.meshes.Splits) - 1)},
			arrays.For(meshColorsKernel))
	}
	return colors
}

// lookUp returns three words for each ray: its voxel's row of the grid's source, or else otherwise.
func (s *Scene) lookUp(b batch, found gpu.Arrays, otherwise uint32, source func(sceneGrid) *gpu.Buffer) *gpu.Buffer {
	values := prim.Filled(b.Job, 3*b.count, otherwise)
	for _, grid := range s.grids {
		if buffer := source(grid); buffer != nil {
			prim.Gather{Source: buffer, Rows: found["primitive_ids"], Len: b.count, Width: 3, Tags: found["geometry_ids"], Tag: grid.id}.Into(b.Job, values)
		}
	}
	return values
}

func (g sceneGrid) colorBuffer() *gpu.Buffer {
	if g.Colors == nil {
		return nil
	}
	return g.Colors.Buffer
}

// download fills the batch's rows of a field, unless the field was not asked for.
func download[E gpu.Word](b batch, field []E, width int, buffer *gpu.Buffer) error {
	if field == nil {
		return nil
	}
	return gpu.Download(b.Job, rowsIn(field, width, b.first, b.count), buffer)
}
