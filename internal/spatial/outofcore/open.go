package outofcore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// A source that is no file is read into memory up to this size, which saves all further passes over it.
const smallSource = 64 << 20

// Open returns a source as a cloud on a device. The source must stay open, and unchanged, while that is in use.
func Open(ctx context.Context, dev *device.Device, src geom.Source) (*Cloud, error) {
	if err := cmp.Or(dev.Check(), device.CheckSource(src), ctx.Err()); err != nil {
		return nil, err
	}
	inside := opaque.Inside(src)
	if inside == nil {
		inside = src
	}
	switch inside := inside.(type) {
	case *Cloud:
		if err := inside.Check(); err != nil {
			return nil, err
		}
		if inside.Device == dev {
			return inside.Share(), nil
		}
		return fromRuns(dev, inside.Schema, piecesAsRuns(inside), inside.Most).Counted(inside.Len()), nil
	case *device.Cloud:
		if err := inside.Check(); err != nil {
			return nil, err
		}
		if inside.Device == dev {
			return Hold(inside.Share()), nil
		}
	case *record.Reader:
		schema, err := inside.Schema(ctx)
		if err != nil {
			return nil, err
		}
		return fromFile(dev, schema, inside), nil
	case *geom.Cloud:
		if err := inside.Validate(); err != nil {
			return nil, err
		}
		return fromHost(dev, inside), nil
	}
	return fromPieces(ctx, dev, src)
}

// Open3D is Open for work on points in space.
func Open3D(ctx context.Context, dev *device.Device, src geom.Source) (*Cloud, error) {
	c, err := Open(ctx, dev, src)
	if err != nil {
		return nil, err
	}
	if err := c.Check3D(); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Check3D is Check, and also reports points that do not lie in space.
func (c *Cloud) Check3D() error {
	if err := c.Check(); err != nil || c.Schema.Dims() == 3 {
		return err
	}
	return fmt.Errorf("the points have shape %v; it must be [N,3]", []int{max(0, c.Len()), c.Schema.Dims()})
}

// CheckLengths is Check3D, and also reports points in degrees, for an operation that measures across and up in one way.
func (c *Cloud) CheckLengths(ctx context.Context) error {
	if err := c.Check3D(); err != nil || !crs.AreDegrees(ctx, c.Schema.Georeference, c) {
		return err
	}
	return fmt.Errorf("the cloud %w", crs.ErrDegrees)
}

func fromHost(dev *device.Device, host *geom.Cloud) *Cloud {
	whole := func(context.Context, int) iter.Seq2[record.Run, error] {
		return func(yield func(record.Run, error) bool) { yield(record.Run{Rows: host.Len(), Piece: host}, nil) }
	}
	if dev.GPU != nil {
		return fromRuns(dev, record.Make(host, 0), whole, host.Len()).Counted(host.Len())
	}
	return Hold(device.OnHost(dev, host))
}

var errLarge = errors.New("the source is too large to read whole")

// fromPieces is for a source that tells nothing of itself until it is read.
func fromPieces(ctx context.Context, dev *device.Device, src geom.Source) (*Cloud, error) {
	start := &sourceStart{source: src, count: -1, mostRows: mostRowsOf(ctx), mostBytes: int(min(smallSource, spillMemory(dev)))}
	if counted, ok := src.(interface{ Len() int }); ok {
		start.count = counted.Len()
	}
	host, err := geom.Collect(ctx, start)
	if errors.Is(err, errLarge) {
		return fromRuns(dev, start.schema, piecesAsRuns(src), uncounted).Counted(start.count), nil
	} else if err != nil {
		return nil, err
	}
	return fromHost(dev, host), nil
}

// sourceStart is a source that fails with errLarge as soon as it proves to be large. It has then found its schema.
type sourceStart struct {
	source                     geom.Source
	count, mostRows, mostBytes int
	schema                     *geom.Cloud
}

func (s *sourceStart) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		rows := 0
		for run, err := range piecesAsRuns(s.source)(ctx, 0) {
			if err == nil && rows == 0 { // An empty piece may lack the colours of the others.
				s.schema = record.Make(record.DescribedLike(run.Piece, cmp.Or(s.schema, run.Piece)), 0)
				s.schema.RowSplits = slices.Clone(s.schema.RowSplits)
			}
			if rows += run.Rows; err == nil && rows > 0 && max(rows, s.count) > min(s.mostRows, s.mostBytes/RowBytes(s.schema)) {
				err = errLarge
			}
			if !yield(run.Piece, err) || err != nil {
				return
			}
		}
	}
}

type runs = func(ctx context.Context, end int) iter.Seq2[record.Run, error]

func piecesAsRuns(src geom.Source) runs {
	return func(ctx context.Context, _ int) iter.Seq2[record.Run, error] {
		return func(yield func(record.Run, error) bool) {
			for piece, err := range src.Pieces(ctx) {
				if err == nil {
					err = cmp.Or(ctx.Err(), piece.Validate())
				}
				if err != nil {
					yield(record.Run{}, err)
					return
				}
				if !yield(record.Run{Rows: piece.Len(), Piece: piece}, nil) {
					return
				}
			}
		}
	}
}

func fromRuns(dev *device.Device, schema *geom.Cloud, source runs, most int) *Cloud {
	return fromRunsUpTo(dev, schema, source, most, func(int) int { return math.MaxInt })
}

// fromRunsUpTo lets no block that starts at a row go on to the row that limit gives.
func fromRunsUpTo(dev *device.Device, schema *geom.Cloud, source runs, most int, limit func(row int) int) (c *Cloud) {
	c = newCloud(dev, schema, most, func(ctx context.Context, schema *geom.Cloud, rows int, yield func(*device.Cloud) bool) error {
		var block *device.Builder
		defer func() { block.Close() }()
		hand := func() bool {
			defer func() { block.Close(); block = nil }()
			return yield(block.Finish())
		}
		row := 0
		for run, err := range source(ctx, arraysIn(schema)) {
			if err != nil {
				return err
			}
			if run.Layout != nil {
				c.stored.CompareAndSwap(nil, run.Layout)
			}
			for done := 0; done < run.Rows; {
				if block == nil {
					if block, err = device.NewBuilder(ctx, dev, schema, max(1, min(rows, c.most(), limit(row)-row))); err != nil {
						return err
					}
				}
				count := min(block.Room(), run.Rows-done)
				if err := block.AddRun(ctx, run, done, count); err != nil {
					return err
				}
				if done, row = done+count, row+count; block.Room() == 0 && !hand() {
					return nil
				}
			}
		}
		if block != nil {
			hand()
		}
		return nil
	}, nil)
	c.isDirect = true
	return c
}

// arraysIn returns the number after that of the last array that a schema has.
func arraysIn(schema *geom.Cloud) int {
	if len(schema.Attributes) == 0 && !schema.HasColor() {
		return record.Colors
	}
	return record.FirstAttribute + len(schema.Attributes)
}
