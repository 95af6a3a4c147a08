// Package cloud works on point clouds of any size, with all their attributes, on a device.
//
// Start with [Stream] or [Load]. Each operation then gives a cloud that the next one takes, so a chain of them moves no
// data to the host and back. A Cloud is also a geom.Source, which the other packages use where it lies. A cloud that does
// not fit in the memory of the device or the host is streamed or cut into parts, with the same result.
package cloud

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

type handle = opaque.Handle[outofcore.Cloud]

// Cloud is immutable, and safe for concurrent use. Clouds that are made from one another may be closed in any order.
type Cloud struct {
	handle
	closed atomic.Bool
}

// LeftOut counts the points that an operation has not used. They are not found as neighbours, and lie in no voxel.
type LeftOut struct {
	// NotFinite counts the points with a NaN or an infinite coordinate.
	NotFinite int
	// Withheld counts the points with the flag of that name, which in LAS means deleted.
	Withheld int
}

func wrap(c *outofcore.Cloud) *Cloud { return &Cloud{handle: opaque.Wrap(c)} }

func wrapOrFail(c *outofcore.Cloud, err error) (*Cloud, error) {
	if err != nil {
		return nil, err
	}
	return wrap(c), nil
}

// usable returns the inside of a cloud that is still open.
func (c *Cloud) usable() (*outofcore.Cloud, error) {
	if c != nil && c.closed.Load() {
		return nil, fmt.Errorf("the cloud is %w", gpu.ErrClosed)
	}
	inside := opaque.Unwrap(c)
	return inside, inside.Check()
}

// Stream returns the points of src without reading them. Each use of the cloud reads src anew, so src must stay open
// and unchanged until then. That is the fastest way to use a file once, and it works at any size.
func Stream(ctx context.Context, dev *engine.Device, src geom.Source) (*Cloud, error) {
	return wrapOrFail(outofcore.Open(ctx, opaque.Unwrap(dev), src))
}

// Load copies all points of src to a device, for a cloud that is used many times. If they do not fit there, it fails
// with engine.ErrTooLarge.
func Load(ctx context.Context, dev *engine.Device, src geom.Source) (*Cloud, error) {
	streamed, err := outofcore.Open(ctx, opaque.Unwrap(dev), src)
	if err != nil {
		return nil, err
	}
	defer streamed.Close()
	held, err := streamed.Copy(ctx)
	if err != nil {
		return nil, err
	}
	return wrap(outofcore.Hold(held)), nil
}

// Schema returns a cloud without points that has this one's types, attributes, row splits and georeference.
func (c *Cloud) Schema() *geom.Cloud {
	if inside := opaque.Unwrap(c); inside != nil {
		return detached(record.Make(inside.Schema, 0))
	}
	return geom.NewCloud[float32](nil)
}

// detached lets a caller set a host cloud's row splits and georeference without a change to the one that it came from.
func detached(host *geom.Cloud) *geom.Cloud {
	host.RowSplits = slices.Clone(host.RowSplits)
	if host.Georeference != nil {
		host.Georeference = new(*host.Georeference)
	}
	return host
}

// Len returns the number of points, finite or not. It is -1 until something has counted them, as any whole use does.
func (c *Cloud) Len() int {
	if inside := opaque.Unwrap(c); inside != nil {
		return inside.Len()
	}
	return 0
}

// Count is Len, but makes a pass over the points if it must.
func (c *Cloud) Count(ctx context.Context) (int, error) {
	inside, err := c.usable()
	if err != nil {
		return 0, err
	}
	return inside.Count(ctx)
}

// Bounds returns the box around the finite points, which is empty if there are none.
func (c *Cloud) Bounds(ctx context.Context) (geom.Box, error) {
	inside, err := c.usable()
	if err != nil {
		return geom.EmptyBox(), err
	}
	intervals, err := inside.Intervals(ctx)
	return prim.BoxOf(intervals), err
}

// Read copies all points to the host. format.WriteCloud writes them to a file without that.
func (c *Cloud) Read(ctx context.Context) (*geom.Cloud, error) {
	inside, err := c.usable()
	if err != nil {
		return nil, err
	}
	host, err := inside.Read(ctx)
	if err != nil {
		return nil, err
	}
	return detached(host), nil
}

// Pieces copies the points to the host, a piece at a time. See geom.Source.
func (c *Cloud) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	inside, err := c.usable()
	if err != nil {
		return func(yield func(*geom.Cloud, error) bool) { yield(nil, err) }
	}
	return inside.Pieces(ctx)
}

// Close frees the cloud's memory and temporary files, once no cloud that was made from it needs them.
func (c *Cloud) Close() error {
	if c != nil && !c.closed.Swap(true) {
		opaque.Unwrap(c).Close()
	}
	return nil
}
