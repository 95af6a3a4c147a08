package trace

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/spatial/bvh"
)

// maxListed is the most hits in one list. It takes 24 GiB.
const maxListed = 1 << 30

var errTooManyHits = fmt.Errorf("%w: the rays have over %d hits; list fewer rays at a time", gpu.ErrTooLarge, maxListed)

// Intersections lists all hits of some rays, sorted by ray, t, geometry and primitive.
type Intersections struct {
	RaySplits                 []uint32
	RayIDs                    []uint32
	T                         []float32
	GeometryIDs, PrimitiveIDs []uint32
	PrimitiveUVs              []float32
}

// Count returns how many hits each ray has.
func (s *Scene) Count(ctx context.Context, previous []int32, rays Rays, w Window) ([]int32, error) {
	limits, err := s.prepare(rays, w)
	if err == nil {
		rays, _, err = s.nearer(ctx, rays, limits)
	}
	if err != nil {
		return nil, err
	}
	release, err := s.reserve(rays.count, 4, "rays", cap(previous))
	if err != nil {
		return nil, err
	}
	defer release()
	counts := parallel.Reuse(previous, rays.count)
	if err := s.shareRays(ctx, "count", rays, func(ctx context.Context, t *tile, rays Rays) error {
		return t.countHits(ctx, rays, limits, output(t, counts, 1))
	}); err != nil {
		return nil, err
	}
	return counts, nil
}

func (s *Scene) countHits(ctx context.Context, rays Rays, limits window, counts []int32) error {
	if s.device.GPU == nil {
		return eachRay(ctx, rays, func(i int, r ray) {
			counts[i] = 0
			s.traceCPU(r, limits, func(hit) float32 {
				counts[i]++
				return limits.far
			})
		})
	}
	return eachBatch(ctx, s.device, rays, func(b batch) error {
		cursors := b.Zeros(4 * b.count)
		s.trace(b, everyHit, limits, 0, gpu.Arrays{"cursors": cursors, "listed": b.Alloc(0), "listed_uvs": b.Alloc(0)})
		return download(b, counts, 1, cursors)
	})
}

// List returns the hits that Count counts.
func (s *Scene) List(ctx context.Context, previous *Intersections, rays Rays, w Window) (*Intersections, error) {
	limits, err := s.prepare(rays, w)
	if err != nil {
		return nil, err
	}
	rays, skipped, err := s.nearer(ctx, rays, limits)
	if err != nil {
		return nil, err
	}
	previous = cmp.Or(previous, &Intersections{})
	release, err := s.reserve(rays.count, ListedRayBytes, "rays", cap(previous.RaySplits))
	if err != nil {
		return nil, err
	}
	defer release()
	// One device both counts and lists a tile, since two may disagree about a ray that grazes a voxel.
	var tiles tileLists
	if err := s.shareRays(ctx, "list", rays, func(ctx context.Context, t *tile, tileRays Rays) error {
		spare := &Intersections{}
		if t.borrow == nil && t.count == rays.count { // this tile's list is the result
			spare = previous
		}
		list, err := t.listHits(ctx, spare, tileRays, limits, maxListed-int(tiles.hits.Load()))
		t.commits = append(t.commits, func() { tiles.add(t.first, list, spare == previous) })
		return err
	}); err != nil {
		return nil, err
	}
	if !tiles.isWhole {
		if err := s.checkListed(rays.count, int(tiles.hits.Load())); err != nil {
			return nil, err
		}
	}
	list, err := tiles.join(ctx, previous, rays.count)
	if err != nil {
		return nil, err
	}
	addSkipped(list.T, skipped, list.RayIDs)
	return list, nil
}

// listHits returns a list without its RayIDs, unless it would have more than most hits.
func (s *Scene) listHits(ctx context.Context, previous *Intersections, rays Rays, limits window, most int) (*Intersections, error) {
	counts := make([]int32, rays.count)
	if err := s.countHits(ctx, rays, limits, counts); err != nil {
		return nil, err
	}
	splits, total := parallel.Reuse(previous.RaySplits, len(counts)+1), 0
	splits[0] = 0
	for i, count := range counts {
		if total += int(count); total > most {
			return nil, errTooManyHits
		}
		if err := bvh.Interrupted(ctx, i); err != nil {
			return nil, err
		}
		splits[i+1] = uint32(total)
	}
	if total > cap(previous.T) {
		if err := s.checkListed(rays.count, total); err != nil {
			return nil, err
		}
	}
	list := newIntersections(previous, splits, total)
	if s.device.GPU == nil {
		return list, s.listCPU(ctx, rays, limits, list)
	}
	return list, s.listGPU(ctx, rays, limits, list)
}

func newIntersections(previous *Intersections, splits []uint32, total int) *Intersections {
	return &Intersections{
		RaySplits: splits, T: parallel.Reuse(previous.T, total), PrimitiveUVs: parallel.Reuse(previous.PrimitiveUVs, 2*total),
		GeometryIDs: parallel.Reuse(previous.GeometryIDs, total), PrimitiveIDs: parallel.Reuse(previous.PrimitiveIDs, total),
	}
}

func (s *Scene) listCPU(ctx context.Context, rays Rays, limits window, list *Intersections) error {
	at := rays.at()
	return parallel.For(ctx, rays.count, raysPerBlock, func(_, first, end int) {
		var found []hit
		for i := first; i < end && ctx.Err() == nil; i++ {
			found = found[:0]
			s.traceCPU(at(i), limits, func(h hit) float32 {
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
	return inPieces(s.device, rays.count, func(first, most int) (int, error) {
		fitting, _ := slices.BinarySearch(list.RaySplits, list.RaySplits[first]+uint32(2*most)+1)
		end := max(first+1, min(first+most, fitting-1))
		return end, s.device.GPU.Run(ctx, func(j *gpu.Job) error { return s.listBatch(newBatch(j, rays, first, end-first), limits, list) })
	})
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
	s.trace(b, everyHit, limits, 1, arrays.For(castMeshKernel))
	b.Stage("sort")
	b.Launch(listSortKernel, gpu.Groups(b.count, gpu.Threads), uint32(b.count), arrays.For(listSortKernel))
	listed := make([]uint32, 4*total)
	if err := gpu.Download(b.Job, listed, arrays["listed"]); err != nil {
		return err
	}
	for i := range total {
		list.T[start+i], list.GeometryIDs[start+i], list.PrimitiveIDs[start+i] = math.Float32frombits(listed[4*i]), listed[4*i+1], listed[4*i+2]
	}
	return gpu.Download(b.Job, rowsIn(list.PrimitiveUVs, 2, start, total), arrays["listed_uvs"])
}
