package op

import (
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/input"
)

// roundForSTL makes the vertices of a marched surface float32 if it goes to STL, which would otherwise be text of five
// times the size. It leaves a surface alone that lies so far from zero that vertices might then coincide.
func (j *Job) roundForSTL(mesh *geom.Mesh) {
	const mostVoxels = 2048
	points, isDouble := mesh.Vertices.Points.Data.([]float64)
	if !isDouble || mesh.Len() == 0 || !input.HasExtension(j.Output, ".stl") {
		return
	}
	var voxel float64 // The mean edge is about one.
	for corners := range slices.Chunk(mesh.Triangles, 3) {
		voxel += mesh.Vertices.Point(int(corners[0])).Sub(mesh.Vertices.Point(int(corners[1]))).Length() / float64(mesh.Len())
	}
	if max(slices.Max(points), -slices.Min(points)) > mostVoxels*voxel {
		return
	}
	for i, x := range points {
		points[i] = float64(float32(x))
	}
}
