package layer

import (
	"context"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/spatial/reduce"
)

const (
	// MaxDrawnTriangles is the size of the largest mesh that is drawn as triangles.
	MaxDrawnTriangles = 2_000_000
	// A larger one is drawn as voxels: at most surfaceAcross along its longest edge, and fewer if finding them would
	// take more than surfaceProbes points beyond one for each triangle.
	surfaceAcross, surfaceProbes = 1024, 8 << 20
	// probesPerVoxel is how many of those points lie along a voxel's edge.
	probesPerVoxel = 1.5
)

// shadeVertices returns the shade of each of a mesh's vertices.
func (s *scheme) shadeVertices(ctx context.Context, c *content) ([]uint32, error) {
	vertices := &c.input.Mesh.Vertices
	switch s.basis {
	case height:
		return s.shadeRows(ctx, vertices.Len(), func(row int) float64 { return vertices.Point(row).Dot(s.up) })
	case meanValue, class:
		return s.shadeRows(ctx, vertices.Len(), c.channel(s.attribute).in(vertices))
	case plain, ownColor, density:
	}
	shades := make([]uint32, vertices.Len())
	if s.basis == ownColor {
		for row := range shades {
			shades[row] = pack(vertices.Colors[3*row:])
		}
	}
	return shades, nil
}

// paintMesh returns a layer's mesh in the scheme's colours.
func (s *scheme) paintMesh(ctx context.Context, c *content) (*geom.Mesh, error) {
	if s.basis == ownColor {
		return c.input.Mesh, nil
	}
	shades, err := s.shadeVertices(ctx, c)
	if err != nil {
		return nil, err
	}
	painted := *c.input.Mesh
	painted.Vertices.Colors, err = s.colorsOf(ctx, shades)
	return &painted, err
}

// surface is the voxels that stand for a mesh too large to draw. It is made when a tile is first asked for.
type surface struct{ lazy[*surfaceVoxels] }

type surfaceVoxels struct {
	*voxels
	// vertices holds, for each voxel, the vertex whose shade it takes.
	vertices *device.Array[uint32]
}

func (s *surface) Close() {
	if s.made {
		s.value.Close()
		s.value.vertices.Close()
	}
}

func newSurface(ctx context.Context, dev *device.Device, mesh *geom.Mesh, bounds geom.Box) (*surfaceVoxels, error) {
	edges := bounds.Size()
	size := max(slices.Max(edges[:])/(surfaceAcross-2), 1e-18)
	for ; ; size *= 1.5 {
		probes := 0
		for t := range mesh.Len() {
			along, across := triangleOf(mesh, t).steps(size / probesPerVoxel)
			probes += along*across - 1
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		} else if probes <= surfaceProbes {
			break
		}
	}
	xyz, nearest := probeSurface(mesh, size/probesPerVoxel)
	held, err := device.LendCloud(ctx, dev, geom.NewCloud(xyz))
	if err != nil {
		return nil, err
	}
	defer held.Close()
	v, err := groupVoxels(ctx, held, size)
	if err != nil {
		return nil, err
	}
	defer v.members.Close()
	vertices, err := firstOfEach(ctx, v.members, nearest)
	if err != nil {
		v.Close()
		return nil, err
	}
	return &surfaceVoxels{v, vertices}, nil
}

// firstOfEach returns the word of each voxel's first point.
func firstOfEach(ctx context.Context, members reduce.Groups, words []uint32) (*device.Array[uint32], error) {
	firsts, err := members.FirstRows(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := firsts.Take(ctx)
	if err != nil {
		return nil, err
	}
	for i, row := range rows {
		rows[i] = words[row]
	}
	return device.Lend(ctx, members.Order.Device, rows)
}

// paintSurface gives each voxel the shade of its vertex.
func (s *scheme) paintSurface(ctx context.Context, c *content, v *surfaceVoxels) (*device.Array[uint32], error) {
	shades, err := s.shadeVertices(ctx, c)
	if err != nil {
		return nil, err
	}
	column, err := device.Lend(ctx, v.vertices.Device, shades)
	if err != nil {
		return nil, err
	}
	defer column.Close()
	return reduce.Take(ctx, reduce.Column[uint32]{Array: column, Width: 1}, v.vertices)
}

// A triangle lists its corners so that the first is opposite the shortest edge.
type triangle struct {
	rows    [3]uint32
	corners [3]geom.Vec3
}

func triangleOf(mesh *geom.Mesh, index int) (t triangle) {
	t.rows = [3]uint32(mesh.Triangles[3*index:])
	for i, row := range t.rows {
		t.corners[i] = mesh.Vertices.Point(int(row))
	}
	for range 2 {
		if t.edge(1, 2) > min(t.edge(0, 1), t.edge(0, 2)) {
			t = triangle{[3]uint32{t.rows[1], t.rows[2], t.rows[0]}, [3]geom.Vec3{t.corners[1], t.corners[2], t.corners[0]}}
		}
	}
	return t
}

func (t triangle) edge(from, to int) float64 { return t.corners[to].Sub(t.corners[from]).Length() }

// steps returns how many probes, at most spacing apart, lead from the first corner to the shortest edge, and along that.
func (t triangle) steps(spacing float64) (along, across int) {
	return 1 + int(max(t.edge(0, 1), t.edge(0, 2))/spacing), 1 + int(t.edge(1, 2)/spacing)
}

// probeSurface covers a mesh with points, and names the vertex that weighs most at each.
func probeSurface(mesh *geom.Mesh, spacing float64) (xyz []float64, nearest []uint32) {
	for index := range mesh.Len() {
		t := triangleOf(mesh, index)
		along, widest := t.steps(spacing)
		for i := range along {
			reach := (float64(i) + 0.5) / float64(along)
			across := int(math.Ceil(reach * float64(widest)))
			for j := range across {
				side := (float64(j) + 0.5) / float64(across)
				weights := []float64{1 - reach, reach * (1 - side), reach * side}
				p := t.corners[0].Scale(weights[0]).Add(t.corners[1].Scale(weights[1])).Add(t.corners[2].Scale(weights[2]))
				xyz, nearest = append(xyz, p[:]...), append(nearest, t.rows[slices.Index(weights, slices.Max(weights))])
			}
		}
	}
	return xyz, nearest
}
