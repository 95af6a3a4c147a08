// Package shell works out what the triangles of a scene enclose. It joins them into shells along their edges, takes
// doubled faces once, turns those that face against their neighbours, and tells closed bodies, bodies with holes and
// sheets apart. docs/reference/rays.md states the rule that follows from this.
package shell

import (
	"context"
	"slices"

	"github.com/voxcast/voxcast/internal/spatial/bvh"
)

// Kind is the kind of shell that a triangle belongs to.
type Kind uint8

const (
	// Closed shells face one way, so a ray that leaves them adds 1 and a ray that enters takes 1 away.
	Closed Kind = iota
	// Unoriented shells are closed too, but cannot be made to face one way, so only the parity of crossings tells.
	Unoriented
	// Holed shells are bodies with holes, which go by their winding number.
	Holed
	// Sheet is an open surface that encloses nothing, and has its inside behind its faces.
	Sheet
)

// Triangles says what each triangle of a soup counts for.
type Triangles struct {
	Kinds []Kind
	// Weights is 0 for a triangle that does not count, and negative for one that counts as if it were turned over.
	Weights []int32
	// OpenMeshes lists the geometries that have a Holed shell or a Sheet.
	OpenMeshes []int
}

// Has reports whether a triangle of that kind counts.
func (t *Triangles) Has(kind Kind) bool {
	for i, weight := range t.Weights {
		if weight != 0 && t.Kinds[i] == kind {
			return true
		}
	}
	return false
}

// WeightsOf returns the weights of one kind, and 0 for the other triangles.
func (t *Triangles) WeightsOf(kind Kind) []int32 {
	weights := slices.Clone(t.Weights)
	for i := range weights {
		if t.Kinds[i] != kind {
			weights[i] = 0
		}
	}
	return weights
}

// Classify looks at each of a soup's meshes by itself, and then at the open shells of all together.
func Classify(ctx context.Context, soup *bvh.Soup) (*Triangles, error) {
	all := &Triangles{Kinds: make([]Kind, soup.Len()), Weights: make([]int32, soup.Len())}
	var open shape
	for id, end := range soup.Splits[1:] {
		first := soup.Splits[id]
		if first == end {
			continue
		}
		m := &mesh{vertices: soup.Vertices, corners: soup.Corners[3*first : 3*end], kinds: all.Kinds[first:end], weights: all.Weights[first:end]}
		if err := m.findEdges(ctx); err != nil {
			return nil, err
		}
		for _, step := range []func(){m.findShells, m.mergeCopies, m.dropBackSides, m.dropBackSidesOfBodies, m.orient, m.findClosed, m.findSheets} {
			if step(); ctx.Err() != nil {
				return nil, ctx.Err()
			}
		}
		if slices.Contains(m.shellKinds, Holed) {
			all.OpenMeshes = append(all.OpenMeshes, id)
			open.add(&m.open)
		}
	}
	if len(all.OpenMeshes) > 1 && !open.isSheet() { // as with a box whose sides are files of their own
		for i, kind := range all.Kinds {
			all.Kinds[i] = min(kind, Holed)
		}
	}
	return all, nil
}
