package bvh

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// edge is two positions, the lower first.
type edge [2]Vec

func edgesOf(corners [3]Vec) (edges [3]edge) {
	for i := range edges {
		a, b := corners[i], corners[(i+1)%3]
		if slices.Compare(a[:], b[:]) > 0 {
			a, b = b, a
		}
		edges[i] = edge{a, b}
	}
	return edges
}

// isLine reports whether three different corners lie exactly on a line.
func isLine(c [3]Vec) bool {
	return (&Triangle{corners: c}).areaNormal() == geom.Vec3{} && c[0] != c[1] && c[1] != c[2] && c[2] != c[0]
}

// linesAmong lists the triangles of a range that are lines. One component of the normal rules out nearly all others.
func (s *Soup) linesAmong(first, end int) (lines []int) {
	vertices, corners := s.Vertices, s.Corners
	for i := first; i < end; i++ {
		three := corners[3*i : 3*i+3]
		a, b, c := 3*int(three[0]), 3*int(three[1]), 3*int(three[2])
		x, y := vertices[a], vertices[a+1]
		one, other := (vertices[b]-x)*(vertices[c+1]-y), (vertices[b+1]-y)*(vertices[c]-x)
		rounding := 0x1p-20*math.Abs(float64(one)) + 0x1p-140
		if math.Abs(float64(one-other)) <= rounding && isLine(s.triangle(i)) {
			lines = append(lines, i)
		}
	}
	return lines
}

// findUnseen marks those of the triangles without area that rays must miss.
//
// Rounding gives such a triangle a hair's width as a ray sees it. Where each of its edges has a neighbour, it seals a
// T-junction, and that hair is exactly the crack between them, so it stays. Any other is marked.
func (s *Soup) findUnseen(ctx context.Context, lines []int) error {
	s.unseen = make([]uint32, parallel.Blocks(s.Len(), 32))
	if len(lines) == 0 {
		return nil
	}
	uses := map[edge]*atomic.Int32{}
	for step, i := range lines {
		if err := Interrupted(ctx, step); err != nil {
			return err
		}
		for _, e := range edgesOf(s.triangle(i)) {
			uses[e] = new(atomic.Int32)
		}
	}
	err := parallel.For(ctx, s.Len(), blockSize, func(_, first, end int) {
		for i := first; i < end; i++ {
			for _, e := range edgesOf(s.triangle(i)) {
				if count := uses[e]; count != nil {
					count.Add(1)
				}
			}
		}
	})
	for step, i := range lines {
		if err := Interrupted(ctx, step); err != nil {
			return err
		}
		if edges := edgesOf(s.triangle(i)); slices.ContainsFunc(edges[:], func(e edge) bool { return uses[e].Load() == 1 }) {
			s.unseen[i/32] |= 1 << (i % 32)
		}
	}
	return err
}
