// Package outofcore is the one planner for clouds of any size. What fits is done in one go. Past the device's budget or
// the host's, work on single points streams in blocks, and work on voxels is cut by ranges of their sort key. No voxel
// is shared between parts and no sum rounds, so the result has the same bytes wherever the cuts fall.
package outofcore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"sync/atomic"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Cloud is points on a device, or else the recipe by which each pass brings them there. It is safe for concurrent use.
type Cloud struct {
	Device *device.Device
	// Schema describes the columns and the whole cloud, and has no points.
	Schema *geom.Cloud
	// Most is at least the number of points.
	Most int

	pass pass
	// file is set if the pass gives its points as they are.
	file *record.Reader
	// isDirect says that the pass makes a block of any size without a further copy, and isHeld that it makes none at all.
	isDirect, isHeld bool
	// stored is how a file held the points, once a pass has seen that. It is often the smallest form to spill them in.
	stored *atomic.Pointer[record.Layout]

	count   *atomic.Int64 // -1 until it is known
	owners  atomic.Int32  // beyond the first
	release func()
}

// A pass lends yield the points in order, in blocks that have at least the arrays of schema, until it reports false.
// Rows is the size to aim for.
type pass func(ctx context.Context, schema *geom.Cloud, rows int, yield func(*device.Cloud) bool) error

// uncounted is Most for a source that does not tell its size.
const uncounted = math.MaxInt

func newCloud(dev *device.Device, schema *geom.Cloud, most int, p pass, release func()) *Cloud {
	c := &Cloud{Device: dev, Schema: schema, Most: most, pass: p, stored: new(atomic.Pointer[record.Layout]), count: new(atomic.Int64), release: release}
	c.count.Store(-1)
	return c
}

// Counted records that c has so many points, and returns it.
func (c *Cloud) Counted(points int) *Cloud {
	if points >= 0 {
		c.Most = points
		c.count.Store(int64(points))
	}
	return c
}

// Owning adds to what a new cloud frees when it is closed, and returns it.
func (c *Cloud) Owning(free func()) *Cloud {
	release := c.release
	c.release = func() {
		if free(); release != nil {
			release()
		}
	}
	return c
}

// Hold takes over points that are on a device.
func Hold(held *device.Cloud) *Cloud {
	c := newCloud(held.Device, held.Schema, held.Len, func(_ context.Context, _ *geom.Cloud, _ int, yield func(*device.Cloud) bool) error {
		yield(held)
		return nil
	}, held.Close).Counted(held.Len)
	c.isDirect, c.isHeld = true, true
	return c
}

// Share returns the cloud for a further owner, who closes it too.
func (c *Cloud) Share() *Cloud {
	c.owners.Add(1)
	return c
}

// Close frees the cloud once all its owners have. A nil one is left alone.
func (c *Cloud) Close() {
	if c != nil && c.owners.Add(-1) == -1 && c.release != nil {
		c.release()
	}
}

// Check reports a cloud that can no longer be used.
func (c *Cloud) Check() error {
	switch {
	case c == nil:
		return errors.New("the cloud is nil, or was not put on a device")
	case c.owners.Load() < 0:
		return fmt.Errorf("the cloud is %w", gpu.ErrClosed)
	}
	return c.Device.Check()
}

// Len returns the number of points, or -1 if only a pass would tell.
func (c *Cloud) Len() int { return int(c.count.Load()) }

// Blocks lends the points in order, in blocks of at most so many rows that are not empty. With 0 it picks the size.
// A block is valid until the next, unless it is shared.
func (c *Cloud) Blocks(ctx context.Context, rows int) iter.Seq2[*device.Cloud, error] {
	return func(yield func(*device.Cloud, error) bool) {
		if err := c.blocks(ctx, rows, func(block *device.Cloud) bool { return yield(block, nil) }); err != nil {
			yield(nil, err)
		}
	}
}

func (c *Cloud) blocks(ctx context.Context, rows int, yield func(*device.Cloud) bool) (err error) {
	if err := cmp.Or(c.Check(), ctx.Err()); err != nil {
		return err
	}
	if rows == 0 {
		if rows, err = c.BlockRows(ctx); err != nil {
			return err
		}
	}
	points, isWanted := 0, true
	var cutting error
	err = c.pass(ctx, c.Schema, rows, func(given *device.Cloud) bool {
		own := given.With(c.Schema, nil)
		defer own.Close()
		for first := 0; first < own.Len && isWanted; first += rows {
			block, err := own.Slice(ctx, first, min(rows, own.Len-first))
			if cutting = cmp.Or(err, ctx.Err()); cutting != nil {
				block.Close()
				return false
			}
			points += block.Len
			isWanted = yield(block)
			block.Close()
		}
		return isWanted
	})
	if !isWanted {
		return nil
	}
	if err = cmp.Or(cutting, err); err != nil {
		return err
	}
	if known := c.Len(); known >= 0 && known != points {
		return fmt.Errorf("the source gave %d points, but had counted %d", points, known)
	}
	c.count.Store(int64(points))
	return nil
}

// Only returns the cloud with just the arrays that are numbered below end, and as one item.
func (c *Cloud) Only(end int) *Cloud {
	schema := *c.Schema
	schema.Attributes, schema.RowSplits = schema.Attributes[:max(0, end-record.FirstAttribute)], nil
	if end <= record.Colors {
		schema.Colors = nil
	}
	only := newCloud(c.Device, &schema, c.Most, c.pass, c.Share().Close)
	only.isDirect, only.isHeld, only.stored, only.count = c.isDirect, c.isHeld, c.stored, c.count
	return only
}

// Reading is Only for work that reads just the points and the arrays of these numbers. Those between keep their numbers,
// but have no values.
func (c *Cloud) Reading(arrays ...int) *Cloud {
	only := c.Only(slices.Max(append([]int{record.Points}, arrays...)) + 1)
	schema := only.Schema
	if !slices.Contains(arrays, record.Colors) {
		schema.Colors = nil
	}
	schema.Attributes = slices.Clone(schema.Attributes)
	for i := range schema.Attributes {
		if !slices.Contains(arrays, record.FirstAttribute+i) {
			schema.Attributes[i].Shape = []int{0, 0}
		}
	}
	return only
}

// Step makes a block of a new cloud from one of the old, whose first row is given. It has no more rows than that.
type Step func(ctx context.Context, block *device.Cloud, first int) (*device.Cloud, error)

// Map returns the cloud that step makes of c, block by block in each pass. It keeps c open.
func (c *Cloud) Map(schema *geom.Cloud, step Step) *Cloud {
	mapped := newCloud(c.Device, schema, c.Most, func(ctx context.Context, _ *geom.Cloud, rows int, yield func(*device.Cloud) bool) error {
		first := 0
		for block, err := range c.Blocks(ctx, rows) {
			if err != nil {
				return err
			}
			made, err := step(ctx, block, first)
			if err != nil {
				return err
			}
			first += block.Len
			isWanted := yield(made)
			if made.Close(); !isWanted {
				break
			}
		}
		return nil
	}, c.Share().Close)
	mapped.stored = c.stored
	return mapped
}

// InBlocksOfAnySize is for a cloud that Map made of parent by a step that hardly ever copies a block. Whole then takes
// all of parent as one block. It returns c.
func (c *Cloud) InBlocksOfAnySize(parent *Cloud) *Cloud {
	c.isDirect = parent.isDirect
	return c
}

// Whole returns all points on the device. On cpu they may share the memory of the source.
func (c *Cloud) Whole(ctx context.Context) (whole *device.Cloud, err error) {
	rows := c.most()
	if rows == uncounted {
		if rows, err = c.Count(ctx); err != nil {
			return nil, err
		}
	}
	if !c.isDirect {
		return device.Build(ctx, c.Device, c.Schema, rows, func(b *device.Builder) error {
			return c.Each(ctx, 0, func(block *device.Cloud) error { return b.AddCloud(ctx, block, 0, block.Len) })
		})
	}
	if err := c.Each(ctx, math.MaxInt, func(block *device.Cloud) error {
		whole.Close() // A source that outgrows its count ends in an error.
		whole = block.Share()
		return nil
	}); err != nil {
		whole.Close()
		return nil, err
	}
	if whole == nil {
		return device.Build(ctx, c.Device, c.Schema, 0, func(*device.Builder) error { return nil })
	}
	return whole, nil
}

// Copy is Whole for a cloud that outlives its source. It keeps no more room than its points need, which after a filter
// may be far fewer than Most.
func (c *Cloud) Copy(ctx context.Context) (*device.Cloud, error) {
	capacity, err := c.capacity(ctx)
	if err == nil && c.most() > capacity {
		_, err = c.Count(ctx)
	}
	if err != nil {
		return nil, err
	}
	room := c.most()
	whole, err := c.Whole(ctx)
	if err != nil {
		return nil, err
	}
	defer whole.Close()
	if whole.Len == room {
		return whole.Own(), nil
	}
	return device.Build(ctx, c.Device, c.Schema, whole.Len, func(b *device.Builder) error { return b.AddCloud(ctx, whole, 0, whole.Len) })
}

// Each is Blocks for work that can fail.
func (c *Cloud) Each(ctx context.Context, rows int, work func(block *device.Cloud) error) error {
	for block, err := range c.Blocks(ctx, rows) {
		if err == nil {
			err = work(block)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// IsHeld reports whether the points are on the device, and have their room already.
func (c *Cloud) IsHeld() bool { return c.isHeld }

// most is Most, or the count if that has been found since.
func (c *Cloud) most() int {
	if count := c.Len(); count >= 0 {
		return count
	}
	return c.Most
}

// Count returns the number of points, which may take a pass.
func (c *Cloud) Count(ctx context.Context) (int, error) {
	if c.Len() < 0 {
		if err := c.Each(ctx, 0, func(*device.Cloud) error { return nil }); err != nil {
			return 0, err
		}
	}
	return c.Len(), c.Check()
}

// Intervals returns, for each axis, that of the finite points; nil if there are none.
func (c *Cloud) Intervals(ctx context.Context) (bounds []prim.Interval, err error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	points := c.Only(record.Colors)
	defer points.Close()
	if err := points.Each(ctx, points.anyRows(), func(block *device.Cloud) (err error) {
		bounds, err = widened(ctx, bounds, block)
		return err
	}); err != nil {
		return nil, err
	}
	return bounds, nil
}

// anyRows is the size of block for work that allocates nothing for it.
func (c *Cloud) anyRows() int {
	if c.isHeld {
		return c.Most
	}
	return 0
}

func widened(ctx context.Context, bounds []prim.Interval, block *device.Cloud) ([]prim.Interval, error) {
	wider, err := block.Bounds(ctx)
	if wider == nil {
		return bounds, err
	}
	for axis, old := range bounds {
		wider[axis] = prim.Interval{Low: min(old.Low, wider[axis].Low), High: max(old.High, wider[axis].High)}
	}
	return wider, err
}
