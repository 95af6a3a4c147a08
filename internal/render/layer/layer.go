// Package layer holds clouds, meshes and saved grids on a device, and turns them into coloured models to cast rays
// at, to stream as tiles, and to pick from. The viewer and the render command both use it, so they colour alike.
package layer

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/bvh"
	"github.com/voxcast/voxcast/internal/spatial/grid"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/voxel"
)

// Input is what a layer is made of: exactly one of Cloud, Mesh and Voxels. The layer may share its memory, so it must
// not change afterwards.
type Input struct {
	Name string
	// Cloud stays on the device if there is room. Otherwise it is streamed: read again for each size and each colouring by an
	// attribute. It is also read again to leave a device that was lost or closed.
	Cloud  geom.Source
	Mesh   *geom.Mesh
	Voxels *geom.Voxels
	// Whole is set if Cloud is a sample.
	Whole *Whole
	// Series is set if the layer is one of several that take one another's place.
	Series *Series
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
	// Withheld counts the points that are flagged so. They are not among the others.
	Withheld int
	// Strays counts the points that LoadWithoutStrays has left out. They are neither finite nor in the bounds.
	Strays         int
	sizeWithStrays float64
	// Bounds is empty if there is nothing to show.
	Bounds geom.Box
	// HasColor is false if all is black, which is how many files store the absence of colour.
	HasColor   bool
	Attributes []string
}

// Layer is immutable data on a device. It is safe for concurrent use.
type Layer struct {
	*content
	device *device.Device
	// A resident cloud has points, and a saved grid has voxels. Models hold them too, and so may outlive the layer.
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
	sample []geom.Vec3
	// census is a streamed cloud's sample for a grid.Census, and nil for any other layer.
	census   []geom.Vec3
	channels []*channel
	// schema is that of a cloud's source, once it has been read. Near, if set, is the box past which its points are strays.
	schema *geom.Cloud
	near   *geom.Box
	// countSource gives the number of its points, the withheld ones too, while it is first read.
	countSource func() int

	// surveys holds the latest of lists that start with this layer.
	surveyMutex sync.Mutex
	surveys     []keptSurvey
}

var lastID atomic.Uint64

// Load puts in on a device.
func Load(ctx context.Context, dev *engine.Device, in Input) (*Layer, error) {
	return newContent(in).load(ctx, dev)
}

func newContent(in Input) *content {
	return &content{id: lastID.Add(1), input: in, info: Info{Name: in.Name}}
}

func (c *content) load(ctx context.Context, dev *engine.Device) (*Layer, error) {
	l := &Layer{content: c, device: opaque.Unwrap(dev)}
	err := errors.Join(l.device.Check(), ctx.Err())
	switch in := c.input; {
	case err != nil:
	case in.Cloud != nil && in.Mesh == nil && in.Voxels == nil:
		c.info.Kind = KindCloud
		if err := l.loadCloud(ctx); err != nil {
			return nil, errors.Join(err, l.Close()) // A file's errors name it.
		}
	case in.Cloud == nil && in.Mesh != nil && in.Voxels == nil:
		c.info.Kind, err = KindMesh, c.describeMesh(ctx)
	case in.Cloud == nil && in.Mesh == nil && in.Voxels != nil:
		if c.info.Kind, err = KindGrid, c.describeGrid(ctx); err == nil {
			err = l.placeGrid(ctx, dev)
		}
	default:
		err = errors.New("a layer is made of exactly one cloud, mesh or grid")
	}
	if err != nil {
		return nil, c.blame(err)
	}
	if whole := c.input.Whole; whole != nil && c.near == nil && c.info.FinitePoints > 0 {
		c.info.Bounds = c.info.Bounds.Union(whole.Bounds)
	}
	return l, nil
}

func (l *Layer) loadCloud(ctx context.Context) error {
	cloud, err := l.open(ctx, l.device, allArrays)
	if err != nil {
		return err
	}
	defer cloud.Close()
	if l.points, err = holdPoints(ctx, cloud); err != nil {
		return err
	}
	l.schema, l.info.Withheld, l.countSource = cloud.Schema, l.countSource()-cloud.Len(), nil
	if l.points == nil {
		return l.describe(ctx, cloud, 0)
	}
	held := l.points.value.open()
	defer held.Close()
	if err = l.describe(ctx, held, held.Len()); !l.info.HasColor {
		l.points.value.dropColors()
	}
	return l.blame(err)
}

// blame names the layer in an error.
func (c *content) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", c.info.Name, err)
}

// describe goes through a counted cloud in blocks of so many rows, or of the planner's size for 0.
func (c *content) describe(ctx context.Context, cloud *outofcore.Cloud, rows int) error {
	c.frame, c.channels, c.info.Points = cloud.Schema.Frame, channelsOf(cloud.Schema), cloud.Len()
	for _, attribute := range cloud.Schema.Attributes {
		c.info.Attributes = append(c.info.Attributes, attribute.Name)
	}
	plain := cloud.Only(record.FirstAttribute)
	defer plain.Close()
	// Which rows are sampled depends on the number of finite points, so a wrong guess at that costs a second pass.
	if err := c.measure(ctx, plain, rows, c.info.Points); err != nil || c.info.FinitePoints == c.info.Points {
		return err
	}
	return c.measure(ctx, plain, rows, c.info.FinitePoints)
}

func (c *content) describeMesh(ctx context.Context) error {
	if c.input.Mesh.Len() == 0 {
		c.input.Mesh = &geom.Mesh{Vertices: *geom.NewCloud[float32](nil)}
	}
	sound, used, err := bvh.Check(ctx, c.input.Mesh)
	if c.input.Mesh = sound; err == nil {
		err = c.describe(ctx, onHost(&c.input.Mesh.Vertices), 0)
	}
	c.info.Triangles, c.info.Bounds = c.input.Mesh.Len(), used
	return err
}

func (c *content) describeGrid(ctx context.Context) error {
	saved := c.input.Voxels
	if err := saved.Validate(); err != nil {
		return err
	}
	err := c.describe(ctx, onHost(saved.Centers()), 0)
	half := geom.Vec3{1, 1, 1}.Scale(saved.Size / 2)
	c.info.Bounds = geom.Box{Min: c.info.Bounds.Min.Sub(half), Max: c.info.Bounds.Max.Add(half)}
	return err
}

func (l *Layer) placeGrid(ctx context.Context, dev *engine.Device) error {
	g, err := voxel.GridFromVoxels(ctx, dev, l.input.Voxels)
	if err == nil {
		l.saved = share(&voxels{grid: opaque.Unwrap[grid.Grid](g)})
	}
	return err
}

// Input returns what the layer was made of.
func (l *Layer) Input() Input { return l.input }

// Info describes the layer.
func (l *Layer) Info() Info { return l.info }

// On returns the same data on another device, even if the first was lost. Both layers must be closed.
// A cloud is resident wherever there is room.
func (l *Layer) On(ctx context.Context, dev *engine.Device) (*Layer, error) {
	moved := &Layer{content: l.content, device: opaque.Unwrap(dev)}
	err := errors.Join(moved.device.Check(), ctx.Err())
	switch {
	case err != nil:
	case l.info.Kind == KindGrid:
		err = moved.placeGrid(ctx, dev)
	case l.info.Kind == KindCloud:
		if moved.points, err = l.movePoints(ctx, moved.device); moved.points != nil && !l.info.HasColor {
			moved.points.value.dropColors()
		}
	}
	if err != nil {
		return nil, l.blame(err)
	}
	return moved, nil
}

// movePoints takes the points from their device or, if that is gone, from where they were first read.
func (l *Layer) movePoints(ctx context.Context, dev *device.Device) (moved *shared[*points], err error) {
	from := func(src geom.Source) (*shared[*points], error) {
		cloud, err := outofcore.Open(ctx, dev, src)
		if err != nil {
			return nil, err
		}
		defer cloud.Close()
		return holdPoints(ctx, cloud)
	}
	if cloud, isOnHost := l.input.Cloud.(*geom.Cloud); isOnHost && l.near == nil {
		return from(cloud)
	}
	if old := l.points.hold(); old != nil {
		defer old.release()
		held := old.value.open()
		defer held.Close()
		if moved, err := from(held); err == nil {
			return moved, nil
		}
	}
	err = l.reread(ctx, dev, allArrays, func(cloud *outofcore.Cloud) (err error) {
		moved, err = holdPoints(ctx, cloud)
		return err
	})
	return moved, err
}

// Close frees the layer's memory on the device, once no model uses it.
func (l *Layer) Close() error {
	if !l.closed.Swap(true) {
		l.points.release()
		l.saved.release()
	}
	return nil
}
