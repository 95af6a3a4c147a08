package tensor

import (
	"context"
	"iter"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

type cloudHandle = opaque.Handle[device.Cloud]

// Cloud is the 3D points of a cloud with their colours and attributes, on a device. It is a geom.Source that operations on the same device
// use in place, so a cloud that is voxelized many times is uploaded once. For clouds of any size, see package cloud.
type Cloud struct {
	cloudHandle
}

// FromCloud copies src to a device. The items of a batch become one.
func FromCloud(ctx context.Context, dev *engine.Device, src geom.Source) (*Cloud, error) {
	all, err := outofcore.Open3D(ctx, opaque.Unwrap(dev), src)
	if err != nil {
		return nil, err
	}
	defer all.Close()
	points := all.Only(record.FirstAttribute + len(all.Schema.Attributes))
	defer points.Close()
	cloud, err := points.Copy(ctx)
	if err != nil {
		return nil, err
	}
	return &Cloud{opaque.Wrap(cloud)}, nil
}

// Len returns the number of points, finite or not.
func (c *Cloud) Len() int { return opaque.Unwrap(c).Len }

// Pieces copies the cloud to the host.
func (c *Cloud) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) { yield(opaque.Unwrap(c).Read(ctx)) }
}

// Close frees the cloud's memory on the device.
func (c *Cloud) Close() error {
	if cloud := opaque.Unwrap(c); cloud != nil {
		cloud.Close()
	}
	return nil
}
