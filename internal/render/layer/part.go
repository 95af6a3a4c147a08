package layer

import (
	"context"
	"errors"
	"fmt"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/grid"
	"github.com/voxcast/voxcast/raycast"
	"github.com/voxcast/voxcast/voxel"
)

// A part is one layer of a model. It holds what it needs of the layer, and of the model before.
type part struct {
	*content
	points *shared[*points]
	// filtered, if set, is what the content and the points are those of.
	filtered *shared[*filtered]
	// A cloud or grid has voxels, and a mesh that is too large to draw has a surface.
	voxels  *shared[*voxels]
	surface *shared[*surface]

	coloring    Coloring
	clay        int
	scheme      *scheme
	legend      *Legend
	pointShades *shared[pointShades]
	paint       *shared[*paint]
	// mesh is in the scheme's colours.
	mesh *geom.Mesh
}

// held returns a copy of p that holds all that p does. P must not have been released.
func (p part) held() *part {
	p.points.hold()
	p.filtered.hold()
	p.voxels.hold()
	p.surface.hold()
	p.pointShades.hold()
	p.paint.hold()
	return &p
}

func (p *part) release() {
	p.paint.release()
	p.pointShades.release()
	p.surface.release()
	p.voxels.release()
	p.points.release()
	p.filtered.release()
}

// shape gives p its voxels. Old is the same layer's part of the model before, or an empty one.
// Room is how many it may have if they are streamed.
func (p *part) shape(ctx context.Context, dev *device.Device, l *Layer, size float64, room *grid.Room, old *part) error {
	p.points, p.voxels = l.points.hold(), l.saved.hold()
	switch {
	case l.device != dev:
		return errors.New("it is on another device than the model")
	case l.closed.Load():
		return fmt.Errorf("the layer is %w", gpu.ErrClosed)
	case p.info.Triangles > MaxDrawnTriangles:
		if p.surface = old.surface.hold(); p.surface == nil {
			p.surface = share(new(surface))
		}
	case p.info.Kind != KindCloud:
	case old.hasSize(size):
		p.voxels = old.voxels.hold()
	default:
		v, err := p.voxelize(ctx, dev, size, room)
		if err != nil {
			return err
		}
		p.voxels = share(v)
	}
	return nil
}

// voxelize streams even a resident cloud if the device has no room left to sort it.
func (p *part) voxelize(ctx context.Context, dev *device.Device, size float64, room *grid.Room) (*voxels, error) {
	if err := grid.CheckArguments(dev, size, nil); err != nil {
		return nil, err
	}
	if p.points != nil {
		if v, err := groupVoxels(ctx, p.points.value.cloud, size); !errors.Is(err, gpu.ErrTooLarge) {
			return v, err
		}
	}
	return p.streamVoxels(ctx, dev, size, room)
}

func (p *part) hasSize(size float64) bool { return p.voxels != nil && p.voxels.value.grid.Size == size }

func (p *part) isStreamed() bool { return p.voxels != nil && p.voxels.value.streamed }

// color gives p its scheme's colours, and returns it as a geometry that has them.
func (p *part) color(ctx context.Context, old *part) (_ raycast.Geometry, err error) {
	s := p.scheme
	if old.scheme != nil && *old.scheme == *s {
		p.mesh, p.pointShades = old.mesh, old.pointShades.hold()
		if p.voxels == old.voxels {
			p.paint = old.paint.hold()
		}
	}
	if p.info.Kind == KindMesh {
		if p.paint == nil {
			p.mesh, err = s.paintMesh(ctx, p.content)
			p.paint = share(new(paint))
		}
		return p.mesh, err
	}
	if p.paint == nil {
		painted, err := p.paintVoxels(ctx)
		if err != nil {
			return nil, err
		}
		p.paint = share(painted)
	}
	grid := p.voxels.value.grid
	if s.basis != ownColor {
		grid, err = grid.Recolored(ctx, p.paint.value.colors)
	} else if grid.Counts.Len > 0 {
		_, err = grid.Tree(ctx) // One that does not fit is refused now, and not at the first ray.
	}
	return opaque.Fill(new(voxel.Grid), grid), err
}

func (p *part) paintVoxels(ctx context.Context) (*paint, error) {
	s, v := p.scheme, p.voxels.value
	switch {
	case v.grid.Counts.Len == 0:
		return plainScheme(grey).paint(ctx, v, nil)
	case s.basis != meanValue && s.basis != class:
		return s.paint(ctx, v, nil)
	case v.streamed:
		return s.paintStreamed(ctx, p.content, v)
	case p.pointShades == nil:
		shades := make([]uint32, p.info.Points)
		if err := p.eachRun(ctx, p.channel(s.attribute), func(value func(row int) float64, first, rows int) error {
			return s.fillShades(ctx, shades[first:][:rows], value)
		}); err != nil {
			return nil, err
		}
		given, err := device.Lend(ctx, v.grid.Cells.Device, shades)
		if err != nil {
			return nil, err
		}
		p.pointShades = share(given)
	}
	return s.paint(ctx, v, p.pointShades.value)
}
