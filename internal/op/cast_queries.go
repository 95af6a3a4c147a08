package op

import (
	"context"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/op/hitfile"
	"github.com/voxcast/voxcast/internal/render/picture"
	"github.com/voxcast/voxcast/raycast"
)

// A rayAnswer is what a query writes, and how many rays met something.
type rayAnswer struct {
	output any
	hits   int
	// intersections is set by the queries that find them all.
	intersections *int
}

func (o *castOptions) answerRays(ctx context.Context, job *Job, scene *raycast.Scene) (rayAnswer, error) {
	switch {
	case o.scans():
		return o.scan(ctx, job, scene)
	case o.Query == "count":
		return o.countIntersections(ctx, scene)
	case o.Query == "list":
		return o.listIntersections(ctx, scene)
	case o.Query == "occluded":
		occluded, err := scene.Occluded(ctx, o.rays, o.window)
		arrays := []geom.NamedArray{named("occluded", occluded, o.rays.Shape()...)}
		return rayAnswer{output: arrays, hits: countOf(occluded, isTrue)}, err
	}
	hits, err := o.firstHits(ctx, scene, o.window)
	if err != nil {
		return rayAnswer{}, err
	}
	return rayAnswer{output: hitfile.Arrays(hits, o.scene.Has(Cloud|Grid)), hits: countOf(hits.T, picture.IsHit)}, nil
}

func (o *castOptions) firstHits(ctx context.Context, scene *raycast.Scene, window raycast.Window) (*raycast.Hits, error) {
	return scene.Cast(ctx, o.rays, raycast.CastOptions{Window: window, Fields: hitfile.Fields(o.scene.Has(Cloud | Grid))})
}

func (o *castOptions) countIntersections(ctx context.Context, scene *raycast.Scene) (rayAnswer, error) {
	counts, err := scene.Count(ctx, o.rays, o.window)
	answer := rayAnswer{output: []geom.NamedArray{named("counts", counts, o.rays.Shape()...)}, intersections: new(0)}
	for _, count := range counts {
		answer.hits += min(1, int(count))
		*answer.intersections += int(count)
	}
	return answer, err
}

func (o *castOptions) listIntersections(ctx context.Context, scene *raycast.Scene) (rayAnswer, error) {
	list, err := scene.List(ctx, o.rays, o.window)
	if err != nil {
		return rayAnswer{}, err
	}
	rows := len(list.T)
	arrays := []geom.NamedArray{
		named("ray_ids", list.RayIDs, rows),
		named("ray_splits", list.RaySplits, len(list.RaySplits)),
		named("t_hit", list.T, rows),
		named("geometry_ids", list.GeometryIDs, rows),
		named("primitive_ids", list.PrimitiveIDs, rows),
		named("primitive_uvs", list.PrimitiveUVs, rows, 2),
	}
	// The splits rise once for each ray that meets something.
	return rayAnswer{arrays, len(slices.Compact(slices.Clone(list.RaySplits))) - 1, &rows}, nil
}
