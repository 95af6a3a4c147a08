package rasterize

import (
	"math"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/geom"
)

func TestASurfaceJoinsTheMiddlesOfCellsAndFacesUp(t *testing.T) {
	raster := &geom.Raster{Values: geom.NewArray([]float64{1, 2, 3, 4, 5, math.NaN(), 7, 8, 9}, 3, 3), Origin: [2]float64{100, 50}, CellSize: 2}
	for step, want := range map[int]struct{ vertices, triangles int }{1: {8, 6}, 2: {4, 2}} {
		mesh, err := Surface(t.Context(), raster, step)
		if err != nil {
			t.Fatal(err)
		}
		box := geom.Box{Min: geom.Vec3{101, 45, 1}, Max: geom.Vec3{105, 49, 9}}
		if mesh.Vertices.Len() != want.vertices || mesh.Len() != want.triangles || mesh.Bounds() != box || mesh.Vertices.Point(0) != (geom.Vec3{101, 49, 1}) {
			t.Errorf("step %d gives %d vertices and %d triangles in %v", step, mesh.Vertices.Len(), mesh.Len(), mesh.Bounds())
		}
		for corners := range slices.Chunk(mesh.Triangles, 3) {
			a, b, c := mesh.Vertices.Point(int(corners[0])), mesh.Vertices.Point(int(corners[1])), mesh.Vertices.Point(int(corners[2]))
			if b.Sub(a).Cross(c.Sub(a))[2] <= 0 {
				t.Errorf("with step %d, the triangle %v faces down", step, corners)
			}
		}
	}
}
