package layer

import (
	"context"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/spatial/grid"
	"github.com/voxcast/voxcast/internal/spatial/reduce"
)

// voxels is a layer at one voxel size, whatever its colouring.
type voxels struct {
	grid *grid.Grid
	// members says which of a cloud's points lie in each voxel, unless they were streamed.
	members  reduce.Groups
	streamed bool
	pyramid  lazy[*grid.Pyramid]
	// counts is a copy on the host, by which real points are coloured by density.
	counts lazy[*geom.Voxels]
}

func (v *voxels) Close() {
	v.grid.Close()
	v.members.Close()
	if v.pyramid.made {
		v.pyramid.value.Close()
	}
}

// paint is the colouring of some voxels.
type paint struct {
	shades *device.Array[uint32]
	// colors is nil where the grid's own are shown.
	colors *device.Array[float32]
	levels lazy[grid.Levels]
}

func (p *paint) Close() {
	p.shades.Close()
	p.colors.Close()
	p.levels.value.Close()
}

// pointShades holds the shade of each point of a cloud that is coloured by an attribute.
type pointShades = *device.Array[uint32]

// shadeRows returns the shade of each of n values.
func (s *scheme) shadeRows(ctx context.Context, n int, value func(row int) float64) ([]uint32, error) {
	shades := make([]uint32, n)
	return shades, s.fillShades(ctx, shades, value)
}

func (s *scheme) fillShades(ctx context.Context, shades []uint32, value func(row int) float64) error {
	return parallel.For(ctx, len(shades), blockSize, func(_, start, end int) {
		for row := start; row < end; row++ {
			shades[row] = s.shadeOf(value(row))
		}
	})
}

// paint colours voxels on their device. A voxel takes its points' mean shade, or for classes their most common.
func (s *scheme) paint(ctx context.Context, v *voxels, points pointShades) (*paint, error) {
	given := points
	if s.basis == class {
		column := reduce.Column[uint32]{Array: points, Width: 1}
		winners, err := reduce.Majority(ctx, v.members, column, 8)
		if err != nil {
			return nil, err
		}
		defer winners.Close()
		if given, err = reduce.Take(ctx, column, winners); err != nil {
			return nil, err
		}
		defer given.Close()
	}
	return s.paintGiven(ctx, v, given)
}

// paintStreamed is paint by an attribute, for a cloud that has to be read again.
func (s *scheme) paintStreamed(ctx context.Context, c *content, v *voxels) (*paint, error) {
	shades, err := c.streamShades(ctx, s, v.grid)
	if err != nil {
		return nil, err
	}
	given, err := device.Lend(ctx, v.grid.Cells.Device, shades)
	if err != nil {
		return nil, err
	}
	defer given.Close()
	// Whatever the basis, each voxel now has its shade, as it has for classes.
	return (&scheme{basis: class, palette: s.palette}).paintGiven(ctx, v, given)
}

func (s *scheme) paintGiven(ctx context.Context, v *voxels, given *device.Array[uint32]) (*paint, error) {
	if v.grid.Cells.Device.GPU == nil {
		return s.paintCPU(ctx, v, given)
	}
	return s.paintGPU(ctx, v, given)
}

// line returns the slope and offset that give a voxel's share of the ramp: from its count, or from its cell less the
// grid's first. Both are small enough for float32, even at map coordinates.
func (s *scheme) line(grid *grid.Grid) (slope geom.Vec3, offset float64) {
	if s.basis == density {
		return geom.Vec3{s.span.share(1) - s.span.share(0)}, s.span.share(0)
	}
	if !(s.span.high-s.span.low > grid.Size*1e-6) {
		return geom.Vec3{}, 0.5
	}
	first := geom.Vec3{float64(grid.First[0]) + 0.5, float64(grid.First[1]) + 0.5, float64(grid.First[2]) + 0.5}
	return s.up.Scale(grid.Size / (s.span.high - s.span.low)), s.span.share(grid.Origin.Add(first.Scale(grid.Size)).Dot(s.up))
}
