package grid

import (
	"context"
	"errors"
	"math"
	"math/bits"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/spatial/bvh"
	"github.com/voxcast/voxcast/internal/spatial/cells"
)

const (
	// Vertices are rounded down to 2^-fractionBits of a cell. With triangles up to maxTriangleCells wide, every test
	// is then exact in 128 bits, and so the same on every device.
	fractionBits     = 20
	maxTriangleCells = 1 << 20
	// touchBytes is the most memory that one triangle touching one cell takes, through the sort.
	touchBytes = 64
	// hostTouchBytes is the same on the host, and vertexBytes that of a vertex in fixed point.
	hostTouchBytes, vertexBytes = 96, 24
)

// surface is a mesh in fixed point. Each triangle starts with one block, a cube of cells at its lowest cell. Every
// round halves the blocks and keeps the octants that touch their triangle, until they are single cells.
type surface struct {
	vertices  []int64
	triangles []uint32
	// blocks holds the lowest cell of each triangle's first block, which is 2^levels cells wide.
	blocks []int32
	levels int
	box    cellBox
}

// FromSurface returns the grid of the cells that a mesh's triangles and points touch, with their numbers as counts. A device builds
// it, in pieces if need be. Home, which is that device or the host, must have room for it.
func FromSurface(ctx context.Context, dev, home *device.Device, mesh *geom.Mesh, size float64, origin *geom.Vec3) (*Grid, error) {
	grid, err := fromSurface(ctx, dev, home, withPointsAsTriangles(mesh), size, origin)
	if err == nil {
		grid.Georeference = mesh.Vertices.Georeference
	}
	return grid, err
}

func fromSurface(ctx context.Context, dev, home *device.Device, mesh *geom.Mesh, size float64, origin *geom.Vec3) (*Grid, error) {
	sound, need, err := meshDemand(ctx, mesh, origin)
	if err != nil {
		return nil, err
	}
	grid, err := fromSoundSurface(ctx, dev, home, sound, size, need)
	if err != nil {
		return nil, err
	}
	grid.Dropped = mesh.Len() - sound.Len()
	return grid, nil
}

func fromSoundSurface(ctx context.Context, dev, home *device.Device, mesh *geom.Mesh, size float64, need demand) (*Grid, error) {
	var area, width float64
	for t := range mesh.Len() {
		if t%blockSize == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		a, b, c := mesh.Vertices.Point(int(mesh.Triangles[3*t])), mesh.Vertices.Point(int(mesh.Triangles[3*t+1])), mesh.Vertices.Point(int(mesh.Triangles[3*t+2]))
		for axis, normal := range b.Sub(a).Cross(c.Sub(a)) {
			extent := max(a[axis], b[axis], c[axis]) - min(a[axis], b[axis], c[axis])
			area, width, need.widest = area+math.Abs(normal)/2, width+extent, max(need.widest, extent)
		}
	}
	// This is the mean number of cells that the triangles touch, over all shifts of the lattice.
	need.touchesAt = func(size float64) float64 { return float64(mesh.Len()) + width/size + area/size/size }
	// The area tells the number of voxels only roughly.
	need.rowBytes, need.rowsAt = 2*rowBytes, func(size float64) float64 { return area / size / size }
	need.hostAt = func(size float64) float64 {
		bytes := float64(vertexBytes*mesh.Vertices.Len() + 4*len(mesh.Triangles))
		if touches := need.touchesAt(size); dev.GPU == nil || touchBytes*touches > float64(roomOf(dev))/2 {
			return bytes + hostTouchBytes*touches
		}
		return bytes + 2*rowBytes*need.touchesAt(size)
	}
	corner, box, err := need.place(home, size)
	if err != nil {
		return nil, err
	}
	release, err := need.reserve(home, size)
	if err != nil {
		return nil, err
	}
	defer release()
	if mesh.Len() == 0 {
		return FromVoxels(ctx, home, &geom.Voxels{Origin: corner, Size: size})
	}
	// Rounding may add a cell at each end of the widest triangle.
	s := surface{triangles: mesh.Triangles, box: box, levels: bits.Len(uint(need.widest/size) + 2)}
	if err := s.quantize(ctx, &mesh.Vertices, corner, size); err != nil {
		return nil, err
	}
	share := float64(roomOf(dev)) / (touchBytes * need.touchesAt(size)) // of the triangles, that the device has room for
	if share >= 1 || dev.GPU == nil {
		if grid, err := s.whole(ctx, dev, home, corner, size); !errors.Is(err, gpu.ErrTooLarge) || dev.GPU == nil {
			return grid, err
		}
	}
	voxels := &geom.Voxels{Origin: corner, Size: size}
	atOnce := min(int(min(share, 1)*float64(mesh.Len())), int(roomOf(dev))/triangleBytes, 1<<22) / 2
	if err := s.touchInPieces(ctx, dev, max(1, atOnce), voxels); err != nil {
		return nil, err
	}
	if voxels.Index, voxels.Counts, err = addUp(ctx, voxels.Index, voxels.Counts); err != nil {
		return nil, err
	}
	return fromHostRows(ctx, home, voxels)
}

// withPointsAsTriangles makes each point a triangle without extent, which touches one cell.
func withPointsAsTriangles(mesh *geom.Mesh) *geom.Mesh {
	if mesh == nil || len(mesh.Points) == 0 {
		return mesh
	}
	corners := slices.Grow(slices.Clip(mesh.Triangles), 3*len(mesh.Points))
	for _, point := range mesh.Points {
		corners = append(corners, point, point, point)
	}
	return &geom.Mesh{Vertices: mesh.Vertices, Triangles: corners}
}

func (s *surface) whole(ctx context.Context, dev, home *device.Device, origin geom.Vec3, size float64) (*Grid, error) {
	touch := s.touchCPU
	if dev.GPU != nil {
		touch = s.touchGPU
	}
	cells, counts, err := touch(ctx, dev)
	if err != nil {
		return nil, err
	}
	grid, err := fromSorted(ctx, origin, size, cells, counts, nil)
	if err != nil {
		return nil, err
	}
	return grid.movedTo(ctx, home)
}

// meshDemand checks a mesh, and returns its sound triangles and a demand with its bounds. As in Open3D, unused vertices count too.
func meshDemand(ctx context.Context, mesh *geom.Mesh, origin *geom.Vec3) (*geom.Mesh, demand, error) {
	need := demand{origin: origin}
	if mesh == nil {
		return nil, need, errors.New("the mesh is nil")
	}
	mesh, _, err := bvh.Check(ctx, mesh)
	if err != nil || mesh.Len() == 0 {
		return mesh, need, err
	}
	box := mesh.Bounds()
	for axis, low := range box.Min {
		need.bounds = append(need.bounds, prim.Interval{Low: low, High: box.Max[axis]})
	}
	return mesh, need, nil
}

// place checks the demand, and returns the grid's origin and the cells around the bounds.
func (d demand) place(dev *device.Device, size float64) (origin geom.Vec3, box cellBox, err error) {
	if err := d.check(dev, size); err != nil {
		return origin, box, err
	}
	l, err := cells.OfGrid(d.bounds, 0, size, d.origin)
	for i, axis := range l.Axes {
		origin[i], box.first[i], box.last[i] = axis.Origin, axis.First, axis.First+int32(axis.Cells)-1
	}
	return origin, box, err
}

func (s *surface) quantize(ctx context.Context, vertices *geom.Cloud, origin geom.Vec3, size float64) error {
	s.vertices, s.blocks = make([]int64, 3*vertices.Len()), make([]int32, len(s.triangles))
	if err := parallel.For(ctx, vertices.Len(), blockSize, func(_, start, end int) {
		for i := start; i < end; i++ {
			for axis, offset := range vertices.Point(i).Sub(origin) {
				s.vertices[3*i+axis] = int64(math.Floor(offset / size * (1 << fractionBits)))
			}
		}
	}); err != nil {
		return err
	}
	return parallel.For(ctx, len(s.triangles)/3, blockSize, func(_, start, end int) {
		for t := start; t < end; t++ {
			v := s.corners(uint32(t))
			for axis := range 3 {
				s.blocks[3*t+axis] = int32(min(v[0][axis], v[1][axis], v[2][axis]) >> fractionBits)
			}
		}
	})
}

func (s *surface) corners(triangle uint32) (v [3][3]int64) {
	for i, vertex := range s.triangles[3*int(triangle):][:3] {
		v[i] = [3]int64(s.vertices[3*int(vertex):])
	}
	return v
}
