package rasterize

import (
	"context"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// SurfaceBytes is the most that Surface takes for each cell.
const SurfaceBytes = 3*8 + 6*4 + 4

// Surface has a vertex in the middle of every step-th cell of every step-th row, with the cell's value as z. Triangles
// join neighbours and face up. An empty cell leaves a hole, but a count of 0 is a value.
func Surface(ctx context.Context, r *geom.Raster, step int) (*geom.Mesh, error) {
	const none = math.MaxUint32
	rows, columns, valueAt := parallel.Blocks(r.Rows(), step), parallel.Blocks(r.Columns(), step), valuesOf(r)
	var xyz []float64
	var triangles []uint32
	north, here := make([]uint32, columns), make([]uint32, columns)
	for row := 0; row < rows && ctx.Err() == nil; row++ {
		y := r.Origin[1] - (float64(row*step)+0.5)*r.CellSize
		for column := range columns {
			here[column] = none
			if z := valueAt(step * (row*r.Columns() + column)); math.Abs(z) <= math.MaxFloat64 {
				here[column] = uint32(len(xyz) / 3)
				xyz = append(xyz, r.Origin[0]+(float64(column*step)+0.5)*r.CellSize, y, z)
			}
			if row == 0 || column == 0 {
				continue
			}
			corners := make([]uint32, 0, 4)
			for _, vertex := range [...]uint32{north[column-1], here[column-1], here[column], north[column]} {
				if vertex != none {
					corners = append(corners, vertex)
				}
			}
			for last := 2; last < len(corners); last++ {
				triangles = append(triangles, corners[0], corners[last-1], corners[last])
			}
		}
		north, here = here, north
	}
	mesh := &geom.Mesh{Vertices: *geom.NewCloud(xyz), Triangles: triangles}
	mesh.Vertices.Georeference = r.Georeference
	return mesh, ctx.Err()
}

func valuesOf(r *geom.Raster) func(cell int) float64 {
	switch values := r.Values.Data.(type) {
	case []float32:
		return func(cell int) float64 { return float64(values[cell]) }
	case []uint32:
		return func(cell int) float64 { return float64(values[cell]) }
	}
	values, _ := r.Values.Data.([]float64)
	return func(cell int) float64 { return values[cell] }
}
