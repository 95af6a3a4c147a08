package bvh

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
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

	Vertices []float32
	Corners  []uint32 // three vertices for each triangle
	Splits   []uint32 // each geometry's first triangle, and then their number
	Colors   []float32
	unseen   []uint32 // a bit for each triangle that rays pass through
	dropped  []bool   // nil, or for each triangle whether a corner of it is not finite

	// Slender says that long thin triangles, which boxes bound badly, are common enough to slow a walk.
	Slender bool
}

// Len returns the number of triangles.
func (s *Soup) Len() int { return len(s.Corners) / 3 }

// Interrupted returns ctx's error at every so many steps of a loop whose steps are too short to ask at each.
func Interrupted(ctx context.Context, step int) error {
	if step%blockSize != 0 {
		return nil
	}
	return ctx.Err()
}

// SoupBuilder joins meshes. It makes the soup's memory in the background, while its caller checks them.
type SoupBuilder struct {
	meshes              []*geom.Mesh // nil for those without triangles
	vertices, triangles int
	vertexMemory        func() []float32
	cornerMemory        func() []uint32
}

// NewSoupBuilder takes meshes whose places in the list are their ids. Other places are nil.
func NewSoupBuilder(meshes []*geom.Mesh) *SoupBuilder {
	b := &SoupBuilder{meshes: make([]*geom.Mesh, len(meshes))}
	for id, mesh := range meshes {
		if mesh != nil && len(mesh.Triangles) > 0 && mesh.Vertices.Points.Validate() == nil && mesh.Vertices.Dims() == 3 {
			b.meshes[id], b.vertices, b.triangles = mesh, b.vertices+mesh.Vertices.Len(), b.triangles+mesh.Len()
		}
	}
	if b.checkSize() == nil {
		b.vertexMemory, b.cornerMemory = parallel.MakeAhead[float32](3*b.vertices), parallel.MakeAhead[uint32](3*b.triangles)
	}
	return b
}

func (b *SoupBuilder) checkSize() error {
	if max(b.vertices, b.triangles) > maxTriangles {
		return fmt.Errorf("%w: %d triangles over %d vertices, but a scene holds at most %d of each", gpu.ErrTooLarge, b.triangles, b.vertices, maxTriangles)
	}
	return nil
}

// Build returns the soup. The meshes must have passed Check, and their sound triangles lie within bounds.
func (b *SoupBuilder) Build(ctx context.Context, bounds geom.Box, allSound bool) (*Soup, error) {
	if err := b.checkSize(); err != nil {
		return nil, err
	}
	s := &Soup{Bounds: bounds, Splits: make([]uint32, len(b.meshes)+1), Vertices: b.vertexMemory(), Corners: b.cornerMemory()}
	s.chooseFrame()
	if slices.ContainsFunc(b.meshes, func(m *geom.Mesh) bool { return m != nil && len(m.Vertices.Colors) > 0 }) {
		s.Colors = make([]float32, 3*b.vertices)
	}
	firstVertex := 0
	for id, mesh := range b.meshes {
		if s.Splits[id+1] = s.Splits[id]; mesh == nil {
			continue
		}
		s.Splits[id+1] += uint32(mesh.Len())
		if err := s.add(ctx, mesh, firstVertex, s.Corners[3*s.Splits[id]:]); err != nil {
			return nil, err
		}
		firstVertex += mesh.Vertices.Len()
	}
	if !allSound {
		if err := s.drop(ctx); err != nil {
			return nil, err
		}
	}
	return s, s.survey(ctx)
}

// survey looks at the triangles' shapes, in one pass.
func (s *Soup) survey(ctx context.Context) error {
	blocks := parallel.Blocks(s.Len(), blockSize)
	lines, samples := make([][]int, blocks), make([]shapeSample, blocks)
	if err := parallel.For(ctx, s.Len(), blockSize, func(block, first, end int) {
		lines[block], samples[block] = s.linesAmong(first, end), s.sample(first, end)
	}); err != nil {
		return err
	}
	s.Slender = isSlender(samples)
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

func (s *Soup) add(ctx context.Context, mesh *geom.Mesh, firstVertex int, corners []uint32) error {
	if s.Colors != nil {
		parallel.Copy(s.Colors[3*firstVertex:], mesh.Vertices.Colors)
	}
	if err := parallel.For(ctx, mesh.Vertices.Len(), blockSize, func(_, first, end int) {
		local := s.Vertices[3*(firstVertex+first):]
		switch xyz := mesh.Vertices.Points.Data.(type) {
		case []float32:
			moveToFrame(s, local, xyz[3*first:3*end])
		case []float64:
			moveToFrame(s, local, xyz[3*first:3*end])
		}
	}); err != nil {
		return err
	}
	return parallel.For(ctx, len(mesh.Triangles), cornerBlock, func(_, first, end int) {
		to, offset := corners[first:end], uint32(firstVertex)
		if copy(to, mesh.Triangles[first:end]); offset > 0 {
			for i := range to {
				to[i] += offset
			}
		}
	})
}

// moveToFrame is Local for many points.
func moveToFrame[T prim.Float](s *Soup, local []float32, xyz []T) {
	x, y, z, scale := s.Origin[0], s.Origin[1], s.Origin[2], s.Scale
	for at := 0; at+3 <= len(xyz); at += 3 {
		from, to := xyz[at:at+3], local[at:at+3]
		to[0], to[1], to[2] = float32((float64(from[0])-x)*scale), float32((float64(from[1])-y)*scale), float32((float64(from[2])-z)*scale)
	}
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
		a, b, c := s.Colors[3*int(corners[0])+channel], s.Colors[3*int(corners[1])+channel], s.Colors[3*int(corners[2])+channel]
		color[channel] = a + uv[0]*(b-a) + uv[1]*(c-a)
	}
	return color
}
