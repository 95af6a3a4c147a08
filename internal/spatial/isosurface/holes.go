package isosurface

import (
	"slices"

	"github.com/voxcast/voxcast/geom"
)

// A rimEdge has one face, which runs from its first corner to its second.
type rimEdge [3]uint32

// CloseHoles spans each hole of at most so many edges in an extracted surface with a fan around a new vertex.
func CloseHoles(mesh *geom.Mesh, mostEdges int) {
	rim := rimOf(mesh)
	leaving := map[uint32][]rimEdge{}
	for _, edge := range rim {
		leaving[edge[0]] = append(leaving[edge[0]], edge)
	}
	// Holes may touch in a vertex, so a loop is cut off whenever the path comes back to one.
	var path []rimEdge
	placeOf := map[uint32]int{}
	for _, first := range rim {
		for at := first[0]; len(leaving[at]) > 0; {
			edge := leaving[at][0]
			leaving[at], placeOf[at] = leaving[at][1:], len(path)
			path, at = append(path, edge), edge[1]
			if start, ok := placeOf[at]; ok && start < len(path) && path[start][0] == at {
				if loop := path[start:]; len(loop) <= mostEdges {
					span(mesh, loop)
				}
				path = path[:start]
			}
		}
	}
}

// rimOf returns the edges in the order of their faces. It lists only those between vertices whose edges in and out do not cancel.
func rimOf(mesh *geom.Mesh) []rimEdge {
	scatter := func(vertex uint32) uint64 {
		x := (uint64(vertex) + 1) * 0x9e3779b97f4a7c15
		return x ^ x>>32
	}
	balance := make([]uint64, mesh.Vertices.Len())
	for t := range slices.Chunk(mesh.Triangles, 3) {
		a, b, c := scatter(t[0]), scatter(t[1]), scatter(t[2])
		balance[t[0]] ^= b ^ c
		balance[t[1]] ^= c ^ a
		balance[t[2]] ^= a ^ b
	}
	var edges []rimEdge
	exists := map[[2]uint32]bool{}
	for t := range slices.Chunk(mesh.Triangles, 3) {
		for i, from := range t {
			if to := t[(i+1)%3]; balance[from] != 0 && balance[to] != 0 {
				edges, exists[[2]uint32{from, to}] = append(edges, rimEdge{from, to, t[(i+2)%3]}), true
			}
		}
	}
	return slices.DeleteFunc(edges, func(e rimEdge) bool { return exists[[2]uint32{e[1], e[0]}] })
}

// span leaves the rim of a flat flake alone, which would only get a second side.
func span(mesh *geom.Mesh, loop []rimEdge) {
	const flakeCosine = -0.9
	vertices, share := &mesh.Vertices, 1/float64(len(loop))
	var centre, fan, around geom.Vec3
	for _, edge := range loop {
		centre = centre.Add(vertices.Point(int(edge[0])).Scale(share))
	}
	for _, edge := range loop {
		a, b, c := vertices.Point(int(edge[0])), vertices.Point(int(edge[1])), vertices.Point(int(edge[2]))
		face := b.Sub(centre).Cross(a.Sub(centre))
		if face.Length() == 0 {
			return
		}
		fan, around = fan.Add(face), around.Add(b.Sub(a).Cross(c.Sub(a)).Unit().Scale(share))
	}
	if fan.Dot(around) < flakeCosine*fan.Length() {
		return
	}
	middle := uint32(vertices.Len())
	var color [3]float32
	for _, edge := range loop {
		mesh.Triangles = append(mesh.Triangles, edge[1], edge[0], middle)
		if vertices.HasColor() {
			for k := range color {
				color[k] += vertices.Colors[3*int(edge[0])+k]
			}
		}
	}
	if vertices.HasColor() {
		for _, sum := range color {
			vertices.Colors = append(vertices.Colors, sum/float32(len(loop)))
		}
	}
	vertices.Points = geom.NewArray(append(vertices.Points.Data.([]float64), centre[:]...), int(middle)+1, 3)
}
