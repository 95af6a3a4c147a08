package ply

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/format/internal/polygon"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
)

// findFaces returns the function that reads the triangles, or nil if there are none.
func (r *reader) findFaces(cloud *table.Table) (func(context.Context, *geom.Cloud) ([]uint32, error), error) {
	faces, add := r.find("face"), (*polygon.Builder).AddPolygon
	if faces == nil || faces.rows == 0 {
		faces, add = r.find("tristrips"), (*polygon.Builder).AddStrips
	}
	if faces == nil || faces.rows == 0 {
		return nil, nil
	}
	corners := faces.corners()
	if corners < 0 {
		return nil, errors.New("the faces have no list of integers named vertex_indices")
	}
	return func(ctx context.Context, vertices *geom.Cloud) ([]uint32, error) {
		_, b, err := r.seek(ctx, faces)
		if err != nil {
			return nil, err
		}
		mesh := polygon.NewBuilder(vertices, faces.rows)
		zeros := 0 // faces at the end that use no vertex but the first
		err = eachRow(ctx, b, faces, corners, func(list []int64) error {
			if zeros++; slices.ContainsFunc(list, func(corner int64) bool { return corner != 0 }) {
				zeros = 0
			}
			return add(mesh, list)
		})
		if err == nil && r.encoding != ascii {
			r.checkLastFaces(ctx, cloud, b, faces, zeros)
		}
		return mesh.Triangles, err
	}, nil
}

// checkLastFaces warns of zeros among the last faces of a binary body, and of further faces after them.
func (r *reader) checkLastFaces(ctx context.Context, cloud *table.Table, b body, faces *element, zeros int) {
	if table.IsLongRun(zeros, faces.rows) {
		cloud.WarnOfZeros(zeros, "face")
	}
	if slices.ContainsFunc(r.elements[slices.Index(r.elements, faces)+1:], (*element).hasData) {
		return
	}
	more, record, corners := 0, make([]byte, faces.stride()), faces.corners()
	for ctx.Err() == nil {
		if list, err := b.row(faces, record, corners); err != nil || len(list) < 3 {
			break
		}
		more++
	}
	if more > 0 {
		cloud.WarnOfSurplus(more, "face")
	}
}

// corners returns the number of the property that lists a face's vertices, or -1.
func (e *element) corners() int {
	return slices.IndexFunc(e.properties, func(p property) bool {
		return p.isList() && p.value.IsInteger() && strings.HasPrefix(strings.ToLower(p.name), "vertex_ind")
	})
}
