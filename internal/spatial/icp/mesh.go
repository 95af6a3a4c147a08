package icp

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/spatial/bvh"
)

// eachTriangleIn calls use for the triangles that meet a box. Those that reach far beyond it are halved until they do not.
func eachTriangleIn(mesh *geom.Mesh, box geom.Box, use func(a, b, c geom.Vec3)) {
	var visit func(a, b, c geom.Vec3, halvings int)
	visit = func(a, b, c geom.Vec3, halvings int) {
		for axis := range 3 {
			if min(a[axis], b[axis], c[axis]) > box.Max[axis] || max(a[axis], b[axis], c[axis]) < box.Min[axis] {
				return
			}
		}
		for range 2 {
			if ab := a.Sub(b).Length(); ab < b.Sub(c).Length() || ab < c.Sub(a).Length() {
				a, b, c = b, c, a
			}
		}
		if halvings == 0 || a.Sub(b).Length() <= diagonal(box) {
			use(a, b, c)
			return
		}
		middle := a.Add(b).Scale(0.5)
		visit(a, middle, c, halvings-1)
		visit(middle, b, c, halvings-1)
	}
	for corners := range slices.Chunk(mesh.Triangles, 3) {
		visit(mesh.Vertices.Point(int(corners[0])), mesh.Vertices.Point(int(corners[1])), mesh.Vertices.Point(int(corners[2])), 20)
	}
}

// scatter returns about so many points, evenly over those of a mesh's sound triangles that meet a box.
func scatter(mesh *geom.Mesh, box geom.Box, count int) (points []geom.Vec3) {
	areaOf := func(a, b, c geom.Vec3) float64 { return b.Sub(a).Cross(c.Sub(a)).Length() }
	total, owed, random := 0.0, 0.0, rand.New(rand.NewPCG(1, 2))
	if eachTriangleIn(mesh, box, func(a, b, c geom.Vec3) { total += areaOf(a, b, c) }); total == 0 {
		return nil
	}
	eachTriangleIn(mesh, box, func(a, b, c geom.Vec3) {
		for owed += areaOf(a, b, c) / total * float64(count); owed >= 1; owed-- {
			u, v := random.Float64(), random.Float64()
			if u+v > 1 {
				u, v = 1-u, 1-v
			}
			points = append(points, a.Add(b.Sub(a).Scale(u)).Add(c.Sub(a).Scale(v)))
		}
	})
	return points
}

// buildTree takes a mesh of sound triangles, and the box around them.
func buildTree(ctx context.Context, dev *device.Device, mesh *geom.Mesh, bounds geom.Box) (*bvh.Tree, error) {
	meshes := []*geom.Mesh{mesh}
	if err := bvh.HostNeed(dev, meshes).Check(dev.HostMemory); err != nil {
		return nil, err
	}
	soup, err := bvh.NewSoupBuilder(meshes).Build(ctx, bounds, true)
	if err != nil {
		return nil, err
	}
	return bvh.Build(ctx, dev, soup)
}
