// Package transform moves the points of a cloud, and turns its normals.
package transform

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// Cloud returns the moved points, which are worked out anew in each pass over them.
func Cloud(ctx context.Context, c *outofcore.Cloud, a geom.Affine) (*outofcore.Cloud, error) {
	if err := cmp.Or(c.Check3D(), a.Validate(), ctx.Err()); err != nil {
		return nil, err
	}
	schema := *c.Schema
	schema.Viewpoint = movedViewpoint(schema.Viewpoint, a)
	if a.Translation != (geom.Vec3{}) { // A point may end up much further from zero than it was.
		schema.Points = geom.NewArray([]float64{}, 0, 3)
	}
	moves := map[int]move{record.Points: {affine: a, to: record.ElementType(schema.Points.Data)}}
	if turns(a.Linear) {
		schema.Frame = geom.WorldFrame
		if err := addNormals(moves, &schema, a.Linear); err != nil {
			return nil, err
		}
	}
	var err error
	if schema.Georeference, err = movedReference(ctx, c, a); err != nil {
		return nil, err
	}
	convertUnits(&schema, a.Linear)
	return c.Map(&schema, func(ctx context.Context, block *device.Cloud, _ int) (*device.Cloud, error) {
		columns := map[int]*device.Column{}
		for array, m := range moves {
			column, err := m.apply(ctx, block.Columns[array])
			if err != nil {
				for _, made := range columns {
					made.Close()
				}
				return nil, err
			}
			columns[array] = column
		}
		return block.With(&schema, columns), nil
	}).Counted(c.Len()), nil
}

// turns reports whether a matrix changes any direction.
func turns(m geom.Mat3) bool {
	s := math.Abs(m[0][0])
	return m != geom.Mat3{{s, 0, 0}, {0, s, 0}, {0, 0, s}}
}

// Mirrors reports whether a valid matrix turns left into right.
func Mirrors(m geom.Mat3) bool { return m[0].Unit().Cross(m[1].Unit()).Dot(m[2].Unit()) < 0 }

func addNormals(moves map[int]move, schema *geom.Cloud, m geom.Mat3) error {
	for i, own := range schema.Attributes {
		if attribute.RoleOf(own) != geom.NormalRole {
			continue
		}
		stored := record.ElementType(own.Data)
		if stored.Kind() != 'f' || record.Width(own.Shape) != 3 {
			return fmt.Errorf("the attribute %q cannot be turned; normals must be 3 floats for each point, and it has %d of %s", own.Name, record.Width(own.Shape), stored)
		}
		moves[record.FirstAttribute+i] = move{affine: geom.Affine{Linear: normalMatrix(m)}, to: stored, keepsLength: true}
	}
	return nil
}

// normalMatrix is the inverse transpose, at a size where nothing overflows.
func normalMatrix(m geom.Mat3) geom.Mat3 {
	_, exponent := math.Frexp(max(m[0].Length(), m[1].Length(), m[2].Length()))
	for i, row := range m {
		m[i] = row.Scale(math.Ldexp(1, -exponent))
	}
	return m.Inverse().Transpose()
}
