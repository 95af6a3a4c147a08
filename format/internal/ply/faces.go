package ply

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/format/internal/polygon"
	"github.com/voxcast/voxcast/geom"
)

// findFaces returns the function that reads the triangles, or nil if there are none.
func (r *reader) findFaces() (func(context.Context, *geom.Cloud) ([]uint32, error), error) {
	faces, add := r.find("face"), (*polygon.Builder).AddPolygon
	if faces == nil || faces.rows == 0 {
		faces, add = r.find("tristrips"), (*polygon.Builder).AddStrips
	}
	if faces == nil || faces.rows == 0 {
		return nil, nil
	}
	corners := slices.IndexFunc(faces.properties, func(p property) bool {
		return p.isList() && p.value.IsInteger() && strings.HasPrefix(strings.ToLower(p.name), "vertex_ind")
	})
	if corners < 0 {
		return nil, errors.New("the faces have no list of integers named vertex_indices")
	}
	return func(ctx context.Context, vertices *geom.Cloud) ([]uint32, error) {
		_, b, err := r.seek(ctx, faces)
		if err != nil {
			return nil, err
		}
		mesh := polygon.NewBuilder(vertices, faces.rows)
		err = eachRow(ctx, b, faces, corners, func(list []int64) error { return add(mesh, list) })
		return mesh.Triangles, err
	}, nil
}
