package cloud

import (
	"context"
	"fmt"
	"sync"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/ndarray"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
	"github.com/voxcast/voxcast/internal/spatial/search"
	"github.com/voxcast/voxcast/tensor"
)

// Index finds the neighbours of any points among those of a cloud. Its answers are exact, and have the same bytes on
// every device: neighbours rank by their squared distance in float64, and then by their row. It is safe for concurrent use.
//
// Queries are any geom.Source. A Cloud or a tensor.Cloud on the index's device is used where it is. With nil, the
// queries are the index's own points, and each finds itself too. A point that is withheld or not finite has no neighbours,
// and is never found. If the points are a batch, the queries must be a batch of as many items, and each is searched in its own.
type Index struct {
	// inUse makes Close wait for the searches that have begun.
	inUse  sync.RWMutex
	index  *neighbors.Index
	points *device.Cloud
}

// Search asks for the K nearest points, for those at most Radius away, or for the K nearest of those. 0 is no limit,
// and K is at most 256.
type Search struct {
	K      int
	Radius float64
}

// Neighbors are those of all queries, in Open3D's layout. Query i has those from RowSplits[i] up to RowSplits[i+1],
// nearest first. It has fewer than K if there are no more.
type Neighbors struct {
	// Indices are rows of the whole cloud, also in a batch.
	Indices          []int32
	SquaredDistances []float64
	RowSplits        []int64
}

// NeighborArrays are Neighbors on a device.
type NeighborArrays struct {
	Indices          *tensor.Array[int32]
	SquaredDistances *tensor.Array[float64]
	RowSplits        *tensor.Array[int64]
}

// Close frees all three arrays.
func (n *NeighborArrays) Close() error {
	if n != nil {
		opaque.Unwrap(n.Indices).Close()
		opaque.Unwrap(n.SquaredDistances).Close()
		opaque.Unwrap(n.RowSplits).Close()
	}
	return nil
}

// NewIndex indexes the points of src on a device, and no longer needs src. If they do not fit there, it fails with
// engine.ErrTooLarge.
func NewIndex(ctx context.Context, dev *engine.Device, src geom.Source) (*Index, error) {
	lent, err := search.Positions(ctx, opaque.Unwrap(dev), src)
	if err != nil {
		return nil, err
	}
	defer lent.Close()
	points := lent.Own()
	index, err := neighbors.Build(ctx, points)
	if err != nil {
		points.Close()
		return nil, err
	}
	return &Index{index: index, points: points}, nil
}

// ask lends work the index, and the queries on its device.
func (ix *Index) ask(ctx context.Context, queries geom.Source, work func(*neighbors.Index, *device.Cloud) error) (err error) {
	if ix == nil {
		ix = &Index{}
	}
	ix.inUse.RLock()
	defer ix.inUse.RUnlock()
	if ix.index == nil {
		return fmt.Errorf("the index is %w, or NewIndex did not make it", gpu.ErrClosed)
	}
	if err := ix.index.Device().Check(); err != nil {
		return err
	}
	asking := ix.points
	if queries != nil {
		if asking, err = search.Positions(ctx, ix.index.Device(), queries); err != nil {
			return err
		}
		defer asking.Close()
	}
	return work(ix.index, asking)
}

// Find returns the neighbours of each query, and leaves them on the device. A result that would not fit there is
// refused with engine.ErrTooLarge. For a radius, a sample of the queries shows that early, and the error names one that would.
func (ix *Index) Find(ctx context.Context, queries geom.Source, s Search) (found *NeighborArrays, err error) {
	err = ix.ask(ctx, queries, func(index *neighbors.Index, asking *device.Cloud) error {
		lists, err := search.OnDevice(ctx, index, asking, neighbors.Search(s))
		if err != nil {
			return err
		}
		defer lists.Starts.Close()
		var splits *device.Array[int64]
		lists.Starts.Shape = []int{lists.Starts.Len}
		if err := ndarray.Run(ctx, index.Device(), func(c *ndarray.Calc) {
			splits = ndarray.Keep[int64](c, c.Cast(ndarray.Use(c, lists.Starts), ndarray.Int64))
		}); err != nil {
			lists.Close()
			return err
		}
		found = &NeighborArrays{asTensor[int32](lists.Rows), asTensor[float64](lists.Squares), asTensor[int64](splits)}
		return nil
	})
	return found, err
}

// FindHost is Find with the result on the host. Only the host needs room for it, since a GPU goes a piece at a time.
func (ix *Index) FindHost(ctx context.Context, queries geom.Source, s Search) (found *Neighbors, err error) {
	err = ix.ask(ctx, queries, func(index *neighbors.Index, asking *device.Cloud) error {
		lists, err := search.OnHost(ctx, index, asking, neighbors.Search(s))
		if err == nil {
			found = &Neighbors{device.Reinterpret[int32](lists.Rows), lists.Squares, lists.Splits}
		}
		return err
	})
	return found, err
}

// Count returns how many points lie at most a radius from each query, and leaves that on the device.
func (ix *Index) Count(ctx context.Context, queries geom.Source, radius float64) (counts *tensor.Array[int32], err error) {
	err = ix.ask(ctx, queries, func(index *neighbors.Index, asking *device.Cloud) error {
		counted, err := index.Count(ctx, asking, radius, 0)
		if err == nil {
			counts = asTensor[int32](counted)
		}
		return err
	})
	return counts, err
}

// asTensor takes over an array, whose values keep their bits.
func asTensor[To tensor.Element, From device.Value](a *device.Array[From]) *tensor.Array[To] {
	return opaque.Fill(new(tensor.Array[To]), &device.Array[To]{Device: a.Device, Len: a.Len, Shape: []int{a.Len}, Host: device.Reinterpret[To](a.Host), Buffer: a.Buffer})
}

// Close frees the index, once the searches that have begun are done.
func (ix *Index) Close() error {
	if ix == nil {
		return nil
	}
	ix.inUse.Lock()
	defer ix.inUse.Unlock()
	if ix.index != nil {
		ix.index.Close()
		ix.points.Close()
		ix.index, ix.points = nil, nil
	}
	return nil
}
