package cli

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

func (a *app) answerRays(ctx context.Context, scene *raycast.Scene, input castInput, f castFlags) (rayAnswer, error) {
	switch {
	case f.scans():
		return a.scan(ctx, scene, input, f.output)
	case f.query == "count":
		return countIntersections(ctx, scene, input)
	case f.query == "list":
		return listIntersections(ctx, scene, input)
	case f.query == "occluded":
		occluded, err := scene.Occluded(ctx, input.rays, input.window)
		arrays := []geom.NamedArray{named("occluded", occluded, input.rays.Shape()...)}
		return rayAnswer{output: arrays, hits: countOf(occluded, isTrue)}, err
	}
	hits, err := firstHits(ctx, scene, input, input.window)
	if err != nil {
		return rayAnswer{}, err
	}
	return rayAnswer{output: hitfile.Arrays(hits, input.hasGrid()), hits: countOf(hits.T, picture.IsHit)}, nil
}

func firstHits(ctx context.Context, scene *raycast.Scene, input castInput, window raycast.Window) (*raycast.Hits, error) {
	return scene.Cast(ctx, input.rays, raycast.CastOptions{Window: window, Fields: hitfile.Fields(input.hasGrid())})
}

func countIntersections(ctx context.Context, scene *raycast.Scene, input castInput) (rayAnswer, error) {
	counts, err := scene.Count(ctx, input.rays, input.window)
	answer := rayAnswer{output: []geom.NamedArray{named("counts", counts, input.rays.Shape()...)}, intersections: new(0)}
	for _, count := range counts {
		answer.hits += min(1, int(count))
		*answer.intersections += int(count)
	}
	return answer, err
}

func listIntersections(ctx context.Context, scene *raycast.Scene, input castInput) (rayAnswer, error) {
	list, err := scene.List(ctx, input.rays, input.window)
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
