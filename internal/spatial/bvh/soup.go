package bvh

import (
	"context"
	"math"
	"slices"
	"sort"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

const (
	// maxTriangles keeps every index that a kernel forms within 32 bits. It also limits the vertices.
	maxTriangles = 1 << 28
	// Between these sizes, a scene can be scaled to its frame, and its distances back within float32.
	minExtent, maxCoordinate = 1e-20, 1e30

	blockSize   = 1 << 14
	cornerBlock = 4 * blockSize
)

// Soup is the triangles of all of a scene's meshes, in float32 coordinates within ±2^20: (world - Origin) * Scale.
type Soup struct {
	Bounds geom.Box // in the world
	Origin geom.Vec3
	Scale  float64 // a power of two

	Splits    []uint32 // each geometry's first triangle, and then their number
	HasColors bool
	vertices  int

	// The soup of a tree from BuildDirect lacks these until Tree.Fetch, and never has the colours.
	Vertices []float32
	Corners  []uint32 // three vertices for each triangle
	colors   []float32
	unseen   []uint32 // a bit for each triangle that rays pass through
	dropped  []bool   // nil, or for each triangle whether a corner of it is not finite

	// Slender says that long thin triangles, which boxes bound badly, are common enough to slow a walk.
	Slender bool
}

// Len returns the number of triangles.
func (s *Soup) Len() int { return int(s.Splits[len(s.Splits)-1]) }

// Interrupted returns ctx's error at every so many steps of a loop whose steps are too short to ask at each.
func Interrupted(ctx context.Context, step int) error {
	if step%blockSize != 0 {
		return nil
	}
	return ctx.Err()
}

// survey looks at the triangles' shapes.
func (s *Soup) survey(ctx context.Context) error {
	lines := make([][]int, parallel.Blocks(s.Len(), blockSize))
	if err := parallel.For(ctx, s.Len(), blockSize, func(block, first, end int) { lines[block] = s.linesAmong(first, end) }); err != nil {
		return err
	}
	s.Slender = isSlender(parallel.Do, s.Len(), s.triangle)
	return s.findUnseen(ctx, slices.Concat(lines...))
}

// chooseFrame moves the origin only on axes where the scene is far from zero for its size. Subtracting is exact there
// for float32 vertices, and elsewhere would gain at most two bits.
func (s *Soup) chooseFrame() {
	reach := minExtent
	for axis, center := range s.Bounds.Center() {
		low, high := s.Bounds.Min[axis], s.Bounds.Max[axis]
		if high-low <= min(math.Abs(low), math.Abs(high)) {
			if s.Origin[axis] = float64(float32(center)); s.Origin[axis] < low || s.Origin[axis] > high {
				s.Origin[axis] = center // the scene is smaller than float32's step there
			}
		}
		reach = max(reach, high-s.Origin[axis], s.Origin[axis]-low)
	}
	_, exponent := math.Frexp(reach)
	s.Scale = math.Ldexp(halfWidth, -exponent)
}

// Local returns a point of the world in the soup's coordinates.
func (s *Soup) Local(p geom.Vec3) (local Vec) {
	s.SetLocal(&local, &p)
	return local
}

// SetLocal is Local in place.
func (s *Soup) SetLocal(local *Vec, p *geom.Vec3) {
	local[0], local[1], local[2] = float32((p[0]-s.Origin[0])*s.Scale), float32((p[1]-s.Origin[1])*s.Scale), float32((p[2]-s.Origin[2])*s.Scale)
}

// World is the inverse of Local.
func (s *Soup) World(v Vec) geom.Vec3 { return v.wide().Scale(1 / s.Scale).Add(s.Origin) }

func (s *Soup) corner(corner int) Vec { return Vec(s.Vertices[3*int(s.Corners[corner]):]) }

func (s *Soup) triangle(i int) [3]Vec {
	return [3]Vec{s.corner(3 * i), s.corner(3*i + 1), s.corner(3*i + 2)}
}

// Triangle returns the triangle of an index that counts through all geometries.
func (s *Soup) Triangle(index uint32) Triangle {
	geometry := sort.Search(len(s.Splits), func(g int) bool { return s.Splits[g] > index }) - 1
	return Triangle{s.triangle(int(index)), uint32(geometry), index - s.Splits[geometry], s.unseen[index/32]>>(index%32)&1 == 1, s.dropped != nil && s.dropped[index]}
}

// Color returns the blend of a triangle's vertex colours. The soup must have colours.
func (s *Soup) Color(geometry, primitive uint32, uv [2]float32) (color [3]float32) {
	corners := s.Corners[3*int(s.Splits[geometry]+primitive):]
	for channel := range color {
		a, b, c := s.colors[3*int(corners[0])+channel], s.colors[3*int(corners[1])+channel], s.colors[3*int(corners[2])+channel]
		color[channel] = a + uv[0]*(b-a) + uv[1]*(c-a)
	}
	return color
}
