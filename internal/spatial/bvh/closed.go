package bvh

import (
	"context"
	"math"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/prim"
)

// IsClosed reports whether, once coincident vertices are merged, every edge of a geometry has an even number of
// triangles. Then all rays from a point agree on the parity of their crossings.
func (s *Soup) IsClosed(ctx context.Context, geometry int) (bool, error) {
	first, end := 3*int(s.Splits[geometry]), 3*int(s.Splits[geometry+1])
	if first == end {
		return true, nil
	}
	corners := s.Corners[first:end]
	lowest := slices.Min(corners)
	merged, err := mergeVertices(ctx, s.Vertices[3*int(lowest):3*int(slices.Max(corners)+1)])
	if err != nil {
		return false, err
	}
	const vertexBits = 28
	edges := make([]uint64, 0, len(corners))
	for corner := range corners {
		if err := Interrupted(ctx, corner); err != nil {
			return false, err
		}
		a, b := merged[corners[corner]-lowest], merged[corners[corner-corner%3+(corner+1)%3]-lowest]
		if a != b {
			edges = append(edges, uint64(min(a, b))<<vertexBits|uint64(max(a, b)))
		}
	}
	if edges, _, err = prim.SortCPU(ctx, edges, 2*vertexBits); err != nil {
		return false, err
	}
	for i := 0; i < len(edges); i += 2 {
		if err := Interrupted(ctx, i); err != nil || i+1 == len(edges) || edges[i] != edges[i+1] {
			return false, err
		}
	}
	return true, nil
}

// weld is the step to which merged vertices agree: about a billionth of the scene. CAD programs write one corner as
// 1e-16 in one face and as 0 in the next, and only near zero does float32 keep such a difference.
const weld = halfWidth * 0x1p-29

// mergeVertices returns, for each vertex, the first that has its coordinates.
func mergeVertices(ctx context.Context, vertices []float32) ([]uint32, error) {
	merged, firstAt := make([]uint32, len(vertices)/3), map[Vec]uint32{}
	for vertex := range merged {
		if err := Interrupted(ctx, vertex); err != nil {
			return nil, err
		}
		var position Vec
		for axis := range position {
			position[axis] = float32(math.RoundToEven(float64(vertices[3*vertex+axis]) / weld))
		}
		first, seen := firstAt[position]
		if !seen {
			first = uint32(vertex)
			firstAt[position] = first
		}
		merged[vertex] = first
	}
	return merged, nil
}
