package ply

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
)

// placeGrid reads the elements that make the vertices the cell indices of one of Open3D's voxel grids.
func (r *reader) placeGrid(cells *table.Table) error {
	origin, err := r.onlyRow("origin", "x", "y", "z")
	if err != nil {
		return err
	}
	size, err := r.onlyRow("voxel_size", "val")
	if err != nil {
		return err
	}
	if r.find("rotation") != nil {
		rotation, err := r.onlyRow("rotation", "r00", "r01", "r02", "r10", "r11", "r12", "r20", "r21", "r22")
		if err != nil {
			return err
		}
		if !slices.EqualFunc(rotation, []float64{1, 0, 0, 0, 1, 0, 0, 0, 1}, func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
			return errors.New("the voxel grid is rotated, and grids here lie along the axes; rotate the cloud or mesh instead, and make its grid again")
		}
	}
	cells.Triangles, cells.Attributes = nil, nil
	return cells.SetGrid(table.Grid{Origin: geom.Vec3(origin), Size: size[0]})
}

// onlyRow returns the named values of an element that has one row.
func (r *reader) onlyRow(name string, properties ...string) ([]float64, error) {
	e := r.find(name)
	fields := r.fields(e)
	row := &table.Table{Rows: 1, Strides: []int{e.stride()}, Start: func(ctx context.Context) (table.Pass, error) {
		_, b, err := r.seek(ctx, e)
		if err != nil {
			return table.Pass{}, err
		}
		return table.Pass{Parts: []table.Fill{rowsOf(b, e)}}, nil
	}}
	for _, property := range properties {
		i := slices.IndexFunc(fields, func(field table.Field) bool { return field.Name == property })
		if i < 0 || e.rows != 1 {
			return nil, fmt.Errorf("the voxel grid's element %s needs one row, with a property %s; save the grid again", name, property)
		}
		row.Points = append(row.Points, fields[i].Columns...)
	}
	var values []float64
	for piece, err := range row.Pieces(context.Background()) {
		if err != nil {
			return nil, err
		}
		values = table.Floats(piece.Points.Data)
	}
	return values, nil
}
