package stl

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/format/internal/output"
	"github.com/voxcast/voxcast/format/internal/polygon"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Plan plans binary STL if float32 holds every corner exactly, and otherwise text, which holds any number of digits.
// The triangles come from the mesh itself, so its vertices' records are of no use.
func Plan(in output.Input) (*output.Plan, error) {
	if err := polygon.CheckDims(in.Schema); err != nil {
		return nil, err
	}
	mesh := cmp.Or(in.Mesh, &geom.Mesh{Vertices: *in.Schema})
	plan := &output.Plan{Layout: record.Plain(&geom.Cloud{Points: in.Schema.Points}), Lost: output.LostBesideCoordinates(in.Schema)}
	if unused := countUnused(mesh); unused > 0 {
		plan.Lost = append(plan.Lost, fmt.Sprintf("the points that no face uses (%d)", unused))
	}
	plan.Append = func(*output.File, []byte) error {
		if mesh.Len() == 0 {
			return errors.New("STL holds only triangles, and these points have none; write .ply or .obj")
		}
		return nil
	}
	plan.Finish = func(f *output.File, _ int) error {
		if slices.ContainsFunc(mesh.Triangles, func(i uint32) bool { return !fitsFloat32(mesh.Vertices.Point(int(i))) }) {
			return writeText(f, mesh)
		}
		return writeBinary(f, mesh)
	}
	return plan, nil
}

func countUnused(mesh *geom.Mesh) int {
	unused, used := mesh.Vertices.Len(), make([]bool, mesh.Vertices.Len())
	for _, corner := range mesh.Triangles {
		if !used[corner] {
			unused, used[corner] = unused-1, true
		}
	}
	return unused
}

func fitsFloat32(point geom.Vec3) bool {
	return !slices.ContainsFunc(point[:], func(value float64) bool { return float64(float32(value)) != value && !math.IsNaN(value) })
}

// facetOf returns a triangle's normal, which is zero if it has none, and then its corners.
func facetOf(mesh *geom.Mesh, triangle int) (vectors [4]geom.Vec3) {
	for i, index := range mesh.Triangles[3*triangle:][:3] {
		vectors[1+i] = mesh.Vertices.Point(int(index))
	}
	if normal := vectors[2].Sub(vectors[1]).Cross(vectors[3].Sub(vectors[1])).Unit(); normal.IsFinite() {
		vectors[0] = normal
	}
	return vectors
}

func writeBinary(f *output.File, mesh *geom.Mesh) error {
	header := fmt.Appendf(nil, "%-*s", titleBytes, "Binary STL")
	if err := f.Append(binary.LittleEndian.AppendUint32(header, uint32(mesh.Len()))); err != nil {
		return err
	}
	return f.AppendRows(mesh.Len(), func(facet []byte, i int) []byte {
		for _, vector := range facetOf(mesh, i) {
			for _, value := range vector {
				facet = binary.LittleEndian.AppendUint32(facet, math.Float32bits(float32(value)))
			}
		}
		return append(facet, 0, 0)
	})
}

func writeText(f *output.File, mesh *geom.Mesh) error {
	if err := f.Append([]byte("solid mesh\n")); err != nil {
		return err
	}
	if err := f.AppendRows(mesh.Len(), func(facet []byte, i int) []byte {
		vectors := facetOf(mesh, i)
		facet = append(polygon.AppendNumbers(append(facet, "facet normal"...), vectors[0][:]...), "\nouter loop\n"...)
		for _, corner := range vectors[1:] {
			facet = append(polygon.AppendNumbers(append(facet, "vertex"...), corner[:]...), '\n')
		}
		return append(facet, "endloop\nendfacet\n"...)
	}); err != nil {
		return err
	}
	return f.Append([]byte("endsolid mesh\n"))
}
