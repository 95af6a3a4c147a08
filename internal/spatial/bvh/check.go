package bvh

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

// errNotFinite is no fault of a mesh, but makes Check take a second look.
var errNotFinite = errors.New("a corner is not finite")

// Check reports what is wrong with a mesh. It returns the mesh's sound triangles, which are those whose corners are
// finite, and the box around them.
func Check(ctx context.Context, mesh *geom.Mesh) (sound *geom.Mesh, box geom.Box, err error) {
	if box, err = checkAll(ctx, mesh); errors.Is(err, errNotFinite) {
		if err = checkIndices(mesh); err == nil {
			mesh = mesh.Finite()
			box, err = checkAll(ctx, mesh)
		}
	}
	return mesh, box, err
}

func checkIndices(mesh *geom.Mesh) error {
	count := mesh.Vertices.Len()
	if at := slices.IndexFunc(mesh.Triangles, func(vertex uint32) bool { return int(vertex) >= count }); at >= 0 {
		return badIndex(at, mesh.Triangles[at], count)
	}
	return nil
}

func badIndex(corner int, vertex uint32, vertices int) error {
	return fmt.Errorf("triangle %d uses vertex %d, but there are only %d, counted from 0", corner/3, vertex, vertices)
}

func checkShape(mesh *geom.Mesh) error {
	if err := mesh.Vertices.Validate(); err != nil {
		return err
	}
	if mesh.Vertices.Dims() != 3 || len(mesh.Triangles)%3 != 0 {
		return fmt.Errorf("the vertices have shape %v and there are %d indices; both must come in threes", mesh.Vertices.Points.Shape, len(mesh.Triangles))
	}
	return nil
}

func checkAll(ctx context.Context, mesh *geom.Mesh) (geom.Box, error) {
	box, cloud := geom.EmptyBox(), &mesh.Vertices
	if len(mesh.Triangles) == 0 {
		return box, nil
	}
	if err := checkShape(mesh); err != nil {
		return box, err
	}
	if xyz, single := cloud.Points.Data.([]float32); single {
		return boxOfUsed(ctx, xyz, mesh.Triangles)
	}
	return boxOfUsed(ctx, cloud.Points.Data.([]float64), mesh.Triangles)
}

func boxOfUsed[T prim.Float](ctx context.Context, xyz []T, corners []uint32) (geom.Box, error) {
	blocks := parallel.Blocks(len(corners), cornerBlock)
	box, boxes, faults := geom.EmptyBox(), make([]geom.Box, blocks), make([]error, blocks)
	err := parallel.For(ctx, len(corners), cornerBlock, func(block, first, end int) {
		boxes[block], faults[block] = boxOfCorners(xyz, corners[:end], first)
	})
	for block := range boxes {
		if err == nil {
			box, err = box.Union(boxes[block]), faults[block]
		}
	}
	return box, err
}

// boxOfCorners keeps its box in single numbers of the input's type, which stay in registers.
func boxOfCorners[T prim.Float](xyz []T, corners []uint32, first int) (geom.Box, error) {
	inf := T(math.Inf(1))
	lowX, lowY, lowZ, highX, highY, highZ := inf, inf, inf, -inf, -inf, -inf
	for i, vertex := range corners[first:] {
		at := 3 * int(vertex)
		if at+3 > len(xyz) {
			return geom.EmptyBox(), badIndex(first+i, vertex, len(xyz)/3)
		}
		p := xyz[at : at+3]
		x, y, z := p[0], p[1], p[2]
		if x >= lowX && x <= highX && y >= lowY && y <= highY && z >= lowZ && z <= highZ {
			continue // as most do, which also shows that they are finite
		}
		if v := (geom.Vec3{float64(x), float64(y), float64(z)}); !v.IsFinite() {
			return geom.EmptyBox(), errNotFinite
		} else if !(max(math.Abs(v[0]), math.Abs(v[1]), math.Abs(v[2])) <= maxCoordinate) {
			return geom.EmptyBox(), fmt.Errorf("vertex %d is %v; a triangle's vertices must be within ±%g", vertex, v, maxCoordinate)
		}
		lowX, lowY, lowZ, highX, highY, highZ = min(lowX, x), min(lowY, y), min(lowZ, z), max(highX, x), max(highY, y), max(highZ, z)
	}
	return geom.Box{Min: geom.Vec3{float64(lowX), float64(lowY), float64(lowZ)}, Max: geom.Vec3{float64(highX), float64(highY), float64(highZ)}}, nil
}
