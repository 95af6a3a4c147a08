// Package meshtest judges the surfaces that tests make.
package meshtest

import (
	"errors"
	"fmt"

	"github.com/voxcast/voxcast/geom"
)

// Corners returns those of a triangle.
func Corners(mesh *geom.Mesh, triangle int) (a, b, c geom.Vec3) {
	corner := func(i int) geom.Vec3 { return mesh.Vertices.Point(int(mesh.Triangles[3*triangle+i])) }
	return corner(0), corner(1), corner(2)
}

// Volume returns what a closed mesh encloses, which is negative if it faces inward.
func Volume(mesh *geom.Mesh) (volume float64) {
	center := mesh.Bounds().Center()
	for triangle := range mesh.Len() {
		a, b, c := Corners(mesh, triangle)
		volume += a.Sub(center).Dot(b.Sub(center).Cross(c.Sub(center))) / 6
	}
	return volume
}

// Rim returns the edges that have one face. It fails if two faces run the same way along an edge, as two of any three do,
// if a face has no area, or if a vertex is unused or lies on another.
func Rim(mesh *geom.Mesh) (rim [][2]uint32, err error) {
	edges, places := map[[2]uint32]bool{}, map[geom.Vec3]bool{}
	for triangle := range mesh.Len() {
		a, b, c := Corners(mesh, triangle)
		if !(b.Sub(a).Cross(c.Sub(a)).Length() > 0) {
			return nil, fmt.Errorf("triangle %d has no area: %v, %v, %v", triangle, a, b, c)
		}
		places[a], places[b], places[c] = true, true, true
		for i := range 3 {
			edge := [2]uint32{mesh.Triangles[3*triangle+i], mesh.Triangles[3*triangle+(i+1)%3]}
			if edges[edge] {
				return nil, fmt.Errorf("two triangles run from vertex %d to %d", edge[0], edge[1])
			}
			edges[edge] = true
		}
	}
	if len(places) != mesh.Vertices.Len() {
		return nil, fmt.Errorf("there are %d vertices, and the triangles meet in %d places", mesh.Vertices.Len(), len(places))
	}
	for edge := range edges {
		if !edges[[2]uint32{edge[1], edge[0]}] {
			rim = append(rim, edge)
		}
	}
	return rim, nil
}

// CheckSolid reports a mesh that fails Rim, is not closed, or does not face outward.
func CheckSolid(mesh *geom.Mesh) error {
	switch rim, err := Rim(mesh); {
	case err != nil:
		return err
	case len(rim) > 0:
		return fmt.Errorf("%d edges have one face, such as that from %v", len(rim), mesh.Vertices.Point(int(rim[0][0])))
	case !(Volume(mesh) > 0):
		return errors.New("the mesh is empty, or faces inward")
	}
	return nil
}
