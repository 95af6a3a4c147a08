package raycast

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/gpu"
	"github.com/voxcast/voxcast/internal/parallel"
)

// maxListed is the most hits in one list. It takes 24 GiB.
const maxListed = 1 << 30

// Intersections lists all hits of some rays, sorted by ray, t, geometry and primitive.
type Intersections struct {
	// RaySplits holds where each ray's hits start in the other arrays, and then their number.
	RaySplits []uint32
	// RayIDs counts the rays with their last axis varying fastest.
	RayIDs                    []uint32
	T                         []float32
	GeometryIDs, PrimitiveIDs []uint32
	// PrimitiveUVs holds two values for each hit, as in Hits.
	PrimitiveUVs []float32
}

// Count returns how many hits each ray has.
//
// A ray that crosses a mesh at an edge or vertex has one hit there, and one that only grazes it has none or two.
// Coincident triangles each count. In a grid, each voxel that the ray passes through is one hit, where it enters.
func (s *Scene) Count(ctx context.Context, rays Rays, w Window) ([]int32, error) {
	limits, err := s.prepare(rays, w)
	if err != nil {
		return nil, err
	}
	counts := make([]int32, rays.count)
	if s.device.GPU == nil {
		err = eachRay(ctx, rays, func(i int, r ray) {
			s.traceCPU(r, limits, true, func(hit) float32 {
				counts[i]++
				return limits.far
			})
		})
	} else {
		err = eachBatch(ctx, s.device, rays, func(b batch) error {
			cursors := b.Zeros(4 * b.count)
			s.trace(b, everyHit, limits, 0, gpu.Arrays{"cursors": cursors, "listed": b.Alloc(0), "listed_uvs": b.Alloc(0)})
			return download(b, counts, 1, cursors)
		})
	}
	if err != nil {
		return nil, err
	}
	return counts, nil
}

// List returns the hits that Count counts.
func (s *Scene) List(ctx context.Context, rays Rays, w Window) (*Intersections, error) {
	limits, err := s.prepare(rays, w)
	if err != nil {
		return nil, err
	}
	counts, err := s.Count(ctx, rays, w)
	if err != nil {
		return nil, err
	}
	list, err := newIntersections(counts)
	if err != nil {
		return nil, err
	}
	if s.device.GPU == nil {
		err = s.listCPU(ctx, rays, limits, list)
	} else {
		err = s.listGPU(ctx, rays, limits, list)
	}
	if err != nil {
		return nil, err
	}
	return list, nil
}

func newIntersections(counts []int32) (*Intersections, error) {
	splits, total := make([]uint32, len(counts)+1), 0
	for i, count := range counts {
		if total += int(count); total > maxListed {
			return nil, fmt.Errorf("%w: the rays have over %d hits; list fewer rays at a time", engine.ErrTooLarge, maxListed)
		}
		splits[i+1] = uint32(total)
	}
	list := &Intersections{
		RaySplits: splits, RayIDs: make([]uint32, total), T: make([]float32, total),
		GeometryIDs: make([]uint32, total), PrimitiveIDs: make([]uint32, total), PrimitiveUVs: make([]float32, 2*total),
	}
	for i := range counts {
		for at := splits[i]; at < splits[i+1]; at++ {
			list.RayIDs[at] = uint32(i)
		}
	}
	return list, nil
}

func (s *Scene) listCPU(ctx context.Context, rays Rays, limits window, list *Intersections) error {
	at := rays.at()
	return parallel.For(ctx, rays.count, raysPerBlock, func(_, first, end int) {
		var found []hit
		for i := first; i < end; i++ {
			found = found[:0]
			s.traceCPU(at(i), limits, true, func(h hit) float32 {
				found = append(found, h)
				return limits.far
			})
			slices.SortFunc(found, func(a, b hit) int {
				if a.comesBefore(&b) {
					return -1
				}
				return 1
			})
			for k, h := range found {
				k += int(list.RaySplits[i])
				list.T[k], list.GeometryIDs[k], list.PrimitiveIDs[k] = h.t, h.geometry, h.primitive
				copy(list.PrimitiveUVs[2*k:], h.uv[:])
			}
		}
	})
}

// listGPU cuts its batches by hits as well as by rays, since both take memory.
func (s *Scene) listGPU(ctx context.Context, rays Rays, limits window, list *Intersections) error {
	size := batchSize(s.device)
	for first, end := 0, 0; first < rays.count; first = end {
		fitting, _ := slices.BinarySearch(list.RaySplits, list.RaySplits[first]+uint32(2*size))
		end = max(first+1, min(first+size, fitting-1))
		if err := s.device.GPU.Run(ctx, func(j *gpu.Job) error { return s.listBatch(newBatch(j, rays, first, end-first), limits, list) }); err != nil {
			return err
		}
	}
	return nil
}

func (s *Scene) listBatch(b batch, limits window, list *Intersections) error {
	splits := slices.Clone(list.RaySplits[b.first : b.first+b.count+1])
	start, total := int(splits[0]), int(splits[b.count]-splits[0])
	for i := range splits {
		splits[i] -= uint32(start)
	}
	arrays := gpu.Arrays{
		"splits": gpu.Upload(b.Job, splits), "cursors": b.Alloc(4 * b.count), "listed": b.Alloc(16 * total), "listed_uvs": b.Alloc(8 * total),
	}
	b.Copy(arrays["cursors"], 0, arrays["splits"], 4*b.count)
	s.trace(b, everyHit, limits, 1, arrays)
	b.Stage("sort")
	b.Launch(gpu.Kernel{File: "list_sort"}, gpu.Groups(b.count, gpu.Threads), uint32(b.count), arrays)
	listed := make([]uint32, 4*total)
	if err := gpu.Download(b.Job, listed, arrays["listed"]); err != nil {
		return err
	}
	for i := range total {
		list.T[start+i], list.GeometryIDs[start+i], list.PrimitiveIDs[start+i] = math.Float32frombits(listed[4*i]), listed[4*i+1], listed[4*i+2]
	}
	return gpu.Download(b.Job, rowsIn(list.PrimitiveUVs, 2, start, total), arrays["listed_uvs"])
}
