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
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/bvh"
	"github.com/voxcast/voxcast/internal/spatial/grid"
	"github.com/voxcast/voxcast/voxel"
)


// Input is what a layer is made of: exactly one of Cloud, Mesh and Voxels. The layer may share its memory, so it must
// not change afterwards.
type Input struct {
	Name string
	// Cloud stays on the device if there is room. Otherwise it is streamed: read again for each size, each colouring by an
	// attribute and each pick. It is also read again to leave a device that was lost or closed.
	Cloud  geom.Source
	Mesh   *geom.Mesh
	Voxels *geom.Voxels
	// Rereading, if set, is told what share of Cloud a job has read again, and 1 when the job ends. An error stops the job.
	Rereading func(job context.Context, share float64) error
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
	sample   []geom.Vec3
	channels []*channel
	// pointBytes is zero for a cloud that was never held whole. Its channels have summaries, but no values.
	pointBytes pointBytes

	// surveys holds the latest of lists that start with this layer.
	surveyMutex sync.Mutex
	surveys     []keptSurvey
}

var lastID atomic.Uint64

// Load puts in on a device. Progress, which may be nil, is told how many of a cloud's points have been read; its
// total is 0 while that is not known.
func Load(ctx context.Context, dev *engine.Device, in Input, progress func(done, total int64)) (l *Layer, err error) {
	c := &content{id: lastID.Add(1), input: in, info: Info{Name: in.Name}}
	switch {
	case in.Cloud != nil && in.Mesh == nil && in.Voxels == nil:
		if progress == nil {
			progress = func(int64, int64) {}
		}
		return c.loadCloud(ctx, dev, progress)
	case in.Cloud == nil && in.Mesh != nil && in.Voxels == nil:
		c.info.Kind, err = KindMesh, c.describeMesh(ctx)
	case in.Cloud == nil && in.Mesh == nil && in.Voxels != nil:
		c.info.Kind, err = KindGrid, c.describeGrid(ctx)
	default:
		err = errors.New("a layer is made of exactly one cloud, mesh or grid")
	}
	if err == nil {
		l, err = c.place(ctx, dev, nil, nil)
	}
	return l, c.blame(err)
}

func (c *content) loadCloud(ctx context.Context, dev *engine.Device, progress func(done, total int64)) (l *Layer, err error) {
	room := &claim{device: opaque.Unwrap(dev)}
	if err := room.device.Check(); err != nil {
		return nil, c.blame(err)
	}
	c.info.Kind = KindCloud
	cloud, err := collect(ctx, c.input.Cloud, room, progress)
	if err == nil && cloud == nil {
		err = c.scan(ctx, progress)
	} else if err == nil {
		c.pointBytes, err = pointBytesOf(cloud), c.blame(c.describe(ctx, cloud))
	}
	if err == nil { // A file's errors name it.
		l, err = c.place(ctx, dev, cloud, room)
		err = c.blame(err)
	}
	if err != nil {
		room.release()
	}
	return l, err
}

// blame names the layer in an error.
func (c *content) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", c.info.Name, err)
}

func (c *content) describe(ctx context.Context, cloud *geom.Cloud) error {
	if err := c.describeColumns(cloud); err != nil {
		return err
	}
	c.info.Points, c.info.HasColor = cloud.Len(), hasColor(cloud.Colors)
	return c.measure(ctx, cloud.Point)
}

// describeColumns takes what any first piece of a cloud tells of the whole.
func (c *content) describeColumns(cloud *geom.Cloud) error {
	if err := device.Check3D(cloud); err != nil {
		return err
	}
	c.frame, c.channels, c.info.Attributes = cloud.Frame, channelsOf(cloud.Attributes), nil
	for _, attribute := range cloud.Attributes {
		c.info.Attributes = append(c.info.Attributes, attribute.Name)
	}
	return nil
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

// place returns the content as a layer on a device. A cloud is resident if its points are given, with a claim for them.
func (c *content) place(ctx context.Context, dev *engine.Device, cloud *geom.Cloud, room *claim) (_ *Layer, err error) {
	l := &Layer{content: c, device: opaque.Unwrap(dev)}
	if err := errors.Join(l.device.Check(), ctx.Err()); err != nil {
		return nil, err
	}
	switch {
	case cloud != nil:
		if l.points, err = holdPoints(ctx, room, cloud, c.info.HasColor); err != nil {
			return nil, err
		}
	case c.info.Kind == KindGrid:
		g, err := voxel.GridFromVoxels(ctx, dev, c.input.Voxels)
		if err != nil {
			return nil, err
		}
		l.saved = share(&voxels{grid: opaque.Unwrap[grid.Grid](g)})
	}
	return l, nil
}

// Info describes the layer.
func (l *Layer) Info() Info { return l.info }

// On returns the same data on another device, even if the first was lost. Both layers must be closed.
// A cloud that was streamed from the start stays so. Any other is resident wherever there is room.
func (l *Layer) On(ctx context.Context, dev *engine.Device) (moved *Layer, err error) {
	var cloud *geom.Cloud
	room := &claim{device: opaque.Unwrap(dev)}
	if wasHeld := l.points != nil || l.pointBytes != (pointBytes{}); wasHeld && room.device.Check() == nil && room.cover(l.info.Points, l.pointBytes) {
		cloud, err = l.recover(ctx)
	}
	if err == nil {
		moved, err = l.place(ctx, dev, cloud, room)
	}
	if err != nil {
		room.release()
	}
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
