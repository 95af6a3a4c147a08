// Package fusion builds surfaces from posed depth images and scans, in a sparse truncated signed distance volume.
package fusion

import (
	"cmp"
	"context"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/tsdf"
)

// Options are the arguments of NewVolume.
type Options struct {
	// Size is the voxel's edge, in the units of the poses. It is required.
	Size float64
	// Truncation is how far a measurement reaches before and behind its surface, as a length of 1 to 64 voxels.
	// The default is 3 voxels. Noisy depths want more, and thin things less.
	Truncation float64
	// Color gives the volume colours. Every frame must then have them.
	Color bool
	// Georeference is the poses' coordinate system, if they have one. Saved volumes and meshes keep it.
	Georeference *geom.Georeference
}

type volumeHandle = opaque.Handle[tsdf.Volume]

// Volume holds distances to a surface, with weights and perhaps colours, in blocks of 8 by 8 by 8 samples on a device.
// Its memory follows the surface that was seen. It is safe for concurrent use, and its calls take turns.
type Volume struct {
	volumeHandle
}

// NewVolume returns an empty volume.
func NewVolume(_ context.Context, dev *engine.Device, options Options) (*Volume, error) {
	truncation := cmp.Or(options.Truncation, tsdf.DefaultTruncation*options.Size)
	inside, err := tsdf.New(opaque.Unwrap(dev), tsdf.Layout{Size: options.Size, Truncation: truncation, Colored: options.Color})
	if err == nil {
		inside.Georeference = options.Georeference.System()
	}
	return wrap(inside, err)
}

func wrap(inside *tsdf.Volume, err error) (*Volume, error) {
	if err != nil {
		return nil, err
	}
	return &Volume{opaque.Wrap(inside)}, nil
}

// Options returns those of the volume, with the defaults filled in.
func (v *Volume) Options() Options {
	inside := opaque.Unwrap(v)
	return Options{Size: inside.Size, Truncation: inside.Truncation, Color: inside.Colored, Georeference: inside.Georeference}
}

// Blocks returns the number of blocks. Each takes 4 KiB, or 10 KiB with colours.
func (v *Volume) Blocks() (n int) {
	_ = opaque.Unwrap(v).Use(func(inside *tsdf.Volume) error { // a closed volume has none
		n = inside.Len()
		return nil
	})
	return n
}

// Bounds returns the box around the blocks, which is empty if there are none.
func (v *Volume) Bounds() geom.Box {
	box := geom.EmptyBox()
	_ = opaque.Unwrap(v).Use(func(inside *tsdf.Volume) error { // a closed volume has none
		for _, block := range inside.Blocks {
			box = box.Extend(inside.Corner(block)).Extend(inside.Place(block, tsdf.Samples-1))
		}
		return nil
	})
	return box
}

// Close frees the volume. A nil or closed one is left alone.
func (v *Volume) Close() error {
	opaque.Unwrap(v).Close()
	return nil
}
