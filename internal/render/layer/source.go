package layer

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/filter"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

var errChanged = errors.New("the points have changed since they were first read; open them again")

// allArrays asks for a cloud with its colours and every attribute.
const allArrays = math.MaxInt

// A watcher is told which rows a pass has just read. An error stops the pass.
type watcher func(first, rows int) error

// open returns the arrays of the layer's source that are numbered below end, without withheld points and strays.
// Watch may be nil.
func (c *content) open(ctx context.Context, dev *device.Device, end int, watch watcher) (*outofcore.Cloud, error) {
	src := c.input.Cloud
	if watch != nil && comesInPieces(src) {
		src, watch = watchedPieces{src, watch}, nil
	}
	all, err := outofcore.Open(ctx, dev, src)
	if err != nil {
		return nil, err
	}
	defer all.Close()
	if c.schema == nil {
		c.countSource = all.Len
	} else if !record.AreAlike(all.Schema, c.schema) || (all.Len() >= 0 && all.Len() != c.info.Points+c.info.Withheld) {
		return nil, errChanged
	}
	if err := all.Check3D(); err != nil {
		return nil, c.blame(err)
	}
	cloud, err := filter.OnlyWithoutWithheld(ctx, all, min(end, record.FirstAttribute+len(all.Schema.Attributes)))
	if err != nil {
		return nil, err
	}
	if c.schema != nil {
		cloud.Counted(c.info.Points)
	}
	if watch == nil && c.near == nil {
		return cloud, nil
	}
	defer cloud.Close()
	return cloud.Map(cloud.Schema, func(ctx context.Context, block *device.Cloud, first int) (*device.Cloud, error) {
		if watch != nil {
			if err := watch(first, block.Len); err != nil {
				return nil, err
			}
		}
		if c.near != nil {
			return voidOutside(ctx, block, *c.near)
		}
		return block.Share(), nil
	}).Counted(cloud.Len()), nil
}

// reread lends work the source for further passes, which report their progress.
func (c *content) reread(ctx context.Context, dev *device.Device, end int, work func(*outofcore.Cloud) error) error {
	var watch watcher
	if report := c.input.Rereading; report != nil {
		watch = func(first, _ int) error { return report(ctx, float64(first)/float64(max(c.info.Points, first+1))) }
		defer func() { _ = report(ctx, 1) }() // There is nothing left to stop.
	}
	cloud, err := c.open(ctx, dev, end, watch)
	if err != nil {
		return err
	}
	defer cloud.Close()
	return work(cloud)
}

// comesInPieces reports whether a source is a caller's own, which is neither a file nor a cloud in memory.
func comesInPieces(src geom.Source) bool {
	_, isOnHost := src.(*geom.Cloud)
	return !isOnHost && opaque.Inside(src) == nil
}

// watchedPieces watches such a source piece by piece, since it may take any time to fill one of the planner's blocks.
type watchedPieces struct {
	source geom.Source
	watch  watcher
}

// Len is -1 if the source does not tell.
func (w watchedPieces) Len() int { return lenOf(w.source) }

func lenOf(src geom.Source) int {
	if counted, ok := src.(interface{ Len() int }); ok {
		return counted.Len()
	}
	return -1
}

func (w watchedPieces) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		done := 0
		for piece, err := range w.source.Pieces(ctx) {
			if err == nil {
				err = cmp.Or(ctx.Err(), piece.Validate())
			}
			if err == nil {
				err = w.watch(done, piece.Len())
				done += piece.Len()
			}
			if !yield(piece, err) || err != nil {
				return
			}
		}
	}
}

// eachBlock visits a cloud in blocks of so many rows, or of the planner's size for 0, with the first row of each.
func eachBlock(ctx context.Context, cloud *outofcore.Cloud, rows int, work func(block *device.Cloud, first int) error) error {
	done := 0
	return cloud.Each(ctx, rows, func(block *device.Cloud) error {
		done += block.Len
		return work(block, done-block.Len)
	})
}

// onHost returns a cloud that is in memory as the planner's. It has nothing to close.
func onHost(cloud *geom.Cloud) *outofcore.Cloud {
	return outofcore.Hold(device.OnHost(new(device.Device), cloud))
}

// valuesOf returns a column's values as a slice of their type, to read while the column is open.
func valuesOf(ctx context.Context, column *device.Column) (any, error) {
	if column.Device.GPU == nil {
		return column.Data(), ctx.Err()
	}
	bytes, err := column.Read(ctx)
	return column.Type.Slice(bytes), err
}
