// Package layer holds clouds, meshes and saved grids on a device, and turns them into coloured models to cast rays
// at, to stream as tiles, and to pick from. The viewer and the render command both use it, so they colour alike.
package layer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/bvh"
	"github.com/voxcast/voxcast/internal/opaque"
	"github.com/voxcast/voxcast/internal/resident"
	"github.com/voxcast/voxcast/internal/sparse"
	"github.com/voxcast/voxcast/voxel"
)

// Input is what a layer is made of: exactly one of Cloud, Mesh and Voxels. The layer may share its memory, so it must
// not change afterwards.
type Input struct {
	Name string
	// Cloud is read again only to move the layer off a device that was lost or closed.
	Cloud  geom.Source
	Mesh   *geom.Mesh
	Voxels *geom.Voxels
}

// The kinds of layer.
const (
	KindCloud = "cloud"
	KindMesh  = "mesh"
	KindGrid  = "grid"
)

// Info describes a layer.
type Info struct {
	Name, Kind string
	// Points counts a cloud's points, a mesh's vertices or a grid's voxels.
	Points, FinitePoints, Triangles int
	// Bounds is empty if there is nothing to show.
	Bounds geom.Box
	// HasColor is false if all is black, which is how many files store the absence of colour.
	HasColor   bool
	Attributes []string
}

// Layer is immutable data on a device. It is safe for concurrent use.
type Layer struct {
	*content
	device *resident.Device
	// A cloud has points, and a saved grid has voxels. Models hold them too, and so may outlive the layer.
	points *shared[*points]
	saved  *shared[*voxels]
	closed atomic.Bool
}

// content is the part of a layer that stays on the host, and is the same on every device.
type content struct {
	id    uint64
	input Input
	info  Info
	frame geom.Frame
	// sample is an even sample of the finite points, vertices or voxel centres.
	sample   []geom.Vec3
	channels []*channel

	// surveys holds the latest of lists that start with this layer.
	surveyMutex sync.Mutex
	surveys     []keptSurvey
}

var lastID atomic.Uint64

// Load puts in on a device. Progress, which may be nil, is told how many of a cloud's points have been read; its
// total is 0 while that is not known.
func Load(ctx context.Context, dev *engine.Device, in Input, progress func(done, total int64)) (l *Layer, err error) {
	c := &content{id: lastID.Add(1), input: in, info: Info{Name: in.Name}}
	var cloud *geom.Cloud
	switch {
	case in.Cloud != nil && in.Mesh == nil && in.Voxels == nil:
		if cloud, err = collect(ctx, in.Cloud, progress); err != nil {
			return nil, err // A file's errors name it.
		}
		c.info.Kind, err = KindCloud, c.describe(ctx, cloud)
	case in.Cloud == nil && in.Mesh != nil && in.Voxels == nil:
		c.info.Kind, err = KindMesh, c.describeMesh(ctx)
	case in.Cloud == nil && in.Mesh == nil && in.Voxels != nil:
		c.info.Kind, err = KindGrid, c.describeGrid(ctx)
	default:
		err = errors.New("a layer is made of exactly one cloud, mesh or grid")
	}
	if err == nil {
		l, err = c.place(ctx, dev, cloud)
	}
	return l, c.blame(err)
}

// blame names the layer in an error.
func (c *content) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", c.info.Name, err)
}

func (c *content) describe(ctx context.Context, cloud *geom.Cloud) (err error) {
	if cloud.Dims() != 3 {
		return fmt.Errorf("the points have %d coordinates each, but 3 are needed", cloud.Dims())
	}
	c.frame, c.channels, c.info.Points, c.info.HasColor = cloud.Frame, channelsOf(cloud.Attributes), cloud.Len(), hasColor(cloud.Colors)
	for _, attribute := range cloud.Attributes {
		c.info.Attributes = append(c.info.Attributes, attribute.Name)
	}
	return c.measure(ctx, cloud.Point)
}

func (c *content) describeMesh(ctx context.Context) error {
	if c.input.Mesh.Len() == 0 {
		c.input.Mesh = &geom.Mesh{Vertices: *geom.NewCloud[float32](nil)}
	}
	used, err := bvh.Check(ctx, c.input.Mesh)
	if err == nil {
		err = c.describe(ctx, &c.input.Mesh.Vertices)
	}
	c.info.Triangles, c.info.Bounds = c.input.Mesh.Len(), used
	return err
}

func (c *content) describeGrid(ctx context.Context) error {
	saved := c.input.Voxels
	if err := saved.Validate(); err != nil {
		return err
	}
	c.info.Points, c.info.HasColor = saved.Len(), hasColor(saved.Colors)
	err := c.measure(ctx, saved.Center)
	half := geom.Vec3{1, 1, 1}.Scale(saved.Size / 2)
	c.info.Bounds = geom.Box{Min: c.info.Bounds.Min.Sub(half), Max: c.info.Bounds.Max.Add(half)}
	return err
}

func hasColor(colors []float32) bool {
	return slices.ContainsFunc(colors, func(channel float32) bool { return channel > 0 })
}

// place returns the content as a layer on a device. Cloud holds the points, if it is a cloud.
func (c *content) place(ctx context.Context, dev *engine.Device, cloud *geom.Cloud) (*Layer, error) {
	l := &Layer{content: c, device: opaque.Unwrap(dev)}
	if err := errors.Join(l.device.Check(), ctx.Err()); err != nil {
		return nil, err
	}
	switch c.info.Kind {
	case KindCloud:
		held, err := holdPoints(ctx, l.device, cloud, c.info.HasColor)
		if err != nil {
			return nil, err
		}
		l.points = share(held)
	case KindGrid:
		grid, err := voxel.GridFromVoxels(ctx, dev, c.input.Voxels)
		if err != nil {
			return nil, err
		}
		l.saved = share(&voxels{grid: opaque.Unwrap[sparse.Grid](grid)})
	}
	return l, nil
}

// Info describes the layer.
func (l *Layer) Info() Info { return l.info }

// On returns the same data on another device, even if the first was lost. Both layers must be closed.
func (l *Layer) On(ctx context.Context, dev *engine.Device) (_ *Layer, err error) {
	var cloud *geom.Cloud
	if l.points != nil {
		if cloud, err = l.points.value.recover(ctx, l.input.Cloud); err != nil {
			return nil, err
		}
	}
	moved, err := l.place(ctx, dev, cloud)
	return moved, l.blame(err)
}

// Close frees the layer's memory on the device, once no model uses it.
func (l *Layer) Close() error {
	if !l.closed.Swap(true) {
		l.points.release()
		l.saved.release()
	}
	return nil
}
