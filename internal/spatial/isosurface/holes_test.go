package isosurface

import (
	"slices"
	"testing"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/meshtest"
)

func TestHolesAreClosedAndFlakesAreNot(t *testing.T) {
	corners := []float64{1, 0, 0, 0, 1, 0, -1, 0, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1}
	// The octahedron lacks two faces that touch in its top.
	octahedron := &geom.Mesh{Vertices: *geom.NewCloud(slices.Clone(corners)), Triangles: []uint32{1, 2, 4, 3, 0, 4, 1, 0, 5, 2, 1, 5, 3, 2, 5, 0, 3, 5}}
	octahedron.Vertices.Colors = slices.Repeat([]float32{1, 0.5, 0}, 6)
	if CloseHoles(octahedron, 2); octahedron.Len() != 6 {
		t.Errorf("holes past the limit gave %d triangles", octahedron.Len())
	}
	CloseHoles(octahedron, 6)
	if err := meshtest.CheckSolid(octahedron); err != nil || !slices.Equal(octahedron.Vertices.Colors, slices.Repeat([]float32{1, 0.5, 0}, octahedron.Vertices.Len())) {
		t.Errorf("the colours are %v, and %v", octahedron.Vertices.Colors, err)
	}
	flake := &geom.Mesh{Vertices: *geom.NewCloud(corners), Triangles: []uint32{0, 1, 2, 0, 2, 3}}
	if CloseHoles(flake, 6); flake.Len() != 2 {
		t.Errorf("the flake has %d triangles", flake.Len())
	}
}
