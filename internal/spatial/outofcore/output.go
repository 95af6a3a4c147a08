package outofcore

import (
	"cmp"
	"context"
	"iter"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/host/progress"
)

const (
	// chunkBytes of records leave the device while those before them are written.
	chunkBytes, chunksUnderWay = 16 << 20, 3
	// firstRows are shown to a writer before it chooses its records.
	firstRows = 1 << 12
	// pieceBytes bounds a piece that is copied to the host.
	pieceBytes = 64 << 20
)

// Pieces makes the cloud a geom.Source.
func (c *Cloud) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		if err := c.Check(); err != nil {
			yield(nil, err)
			return
		}
		rows, err := c.BlockRows(ctx)
		if err != nil {
			yield(nil, err)
			return
		}
		isEmpty := true
		for block, err := range c.Blocks(ctx, max(1, min(rows, pieceBytes/RowBytes(c.Schema)))) {
			var piece *geom.Cloud
			if err == nil {
				piece, err = block.View(ctx)
			}
			if err == nil && !isEmpty {
				piece.RowSplits = nil
			}
			if isEmpty = false; !yield(piece, err) || err != nil {
				return
			}
		}
		if isEmpty {
			yield(record.Make(c.Schema, 0), nil)
		}
	}
}

// Read returns a copy of all points on the host.
func (c *Cloud) Read(ctx context.Context) (*geom.Cloud, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	if c.most() != uncounted && record.Need(c.Schema, c.most()).Check(c.Device.HostMemory) != nil {
		count, err := c.Count(ctx) // It may be far below the most.
		if err = cmp.Or(err, record.Need(c.Schema, count).Check(c.Device.HostMemory)); err != nil {
			return nil, err
		}
	}
	if c.Len() < 0 {
		return geom.Collect(ctx, c)
	}
	host, row := record.Make(c.Schema, c.Len()), 0
	if err := c.Each(ctx, c.anyRows(), func(block *device.Cloud) error {
		if row += block.Len; row > host.Len() {
			return nil // The pass ends in an error.
		}
		return block.ReadInto(ctx, host, row-block.Len)
	}); err != nil {
		return nil, err
	}
	return host, nil
}

type lastUseKey struct{}

// WithLastUse returns a context for work after which its device is closed. A GPU then gives its memory back whenever it
// would wait for a result to be written.
func WithLastUse(ctx context.Context) context.Context {
	return context.WithValue(ctx, lastUseKey{}, true)
}

// Records makes the cloud a record.Encoder.
func (c *Cloud) Records(ctx context.Context, plan func(first *geom.Cloud) (*record.Layout, error), use func(records []byte) error) error {
	if err := c.Check(); err != nil {
		return err
	}
	var layout *record.Layout
	chunks, sheds := chunksUnderWay, c.isHeld && c.Device.GPU != nil && ctx.Value(lastUseKey{}) != nil
	if sheds {
		chunks *= 2 // They keep the writer busy while a block is released.
	}
	writer, written := parallel.NewQueue(1, chunks), 0
	err := c.Each(ctx, c.anyRows(), func(block *device.Cloud) (err error) {
		if layout == nil {
			if layout, err = planFor(ctx, block, plan); err != nil {
				return err
			}
		}
		most := max(1, int(min(chunkBytes, c.Device.HostBudget()/32))/layout.Stride)
		for first := 0; first < block.Len; first += most {
			if sheds && writer.IsFull() {
				if err := c.Device.GPU.Shed(ctx); err != nil {
					return err
				}
			}
			records, err := writer.Buffer(min(most, block.Len-first) * layout.Stride)
			if err == nil {
				err = block.Encode(ctx, layout, records, first)
			}
			if err != nil {
				return err
			}
			writer.Hand(records, func(int) error {
				err := use(records)
				if written += len(records) / layout.Stride; c.isHeld { // Any other cloud reports the reading or reducing that makes it.
					progress.Report(ctx, "Writing", int64(written), int64(c.Len()))
				}
				return err
			})
		}
		return nil
	})
	if err = cmp.Or(writer.Wait(), err); err == nil && layout == nil {
		_, err = plan(record.Make(c.Schema, 0))
	}
	return err
}

func planFor(ctx context.Context, block *device.Cloud, plan func(first *geom.Cloud) (*record.Layout, error)) (*record.Layout, error) {
	first, err := block.Slice(ctx, 0, min(firstRows, block.Len))
	if err != nil {
		return nil, err
	}
	defer first.Close()
	host, err := first.Read(ctx)
	if err != nil {
		return nil, err
	}
	return plan(host)
}
