package outofcore

import (
	"context"
	"math/rand/v2"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// A sample holds from half of so many points to all of them.
const sampleRows = 1 << 17

// Survey is what the planner must know of a cloud before it cuts it.
type Survey struct {
	Points int
	// Bounds are the true ones of the finite points, or nil if there are none. Headers lie.
	Bounds []prim.Interval
	// Sample is spread evenly over the rows.
	Sample *geom.Cloud
}

func takeSurvey(ctx context.Context, c *Cloud) (*Survey, error) {
	s, random := &Survey{}, rand.New(rand.NewPCG(1, 2))
	// The sample has one row of each stride, so it is thinned as a cloud of unknown size turns out larger.
	stride, next, taken := 1, 0, 0
	if c.most() != uncounted {
		stride = parallel.Blocks(c.most()+1, sampleRows)
	}
	sample := record.Make(c.Schema, min(sampleRows, c.most())+1)
	err := c.Each(ctx, 0, func(block *device.Cloud) (err error) {
		if s.Bounds, err = widened(ctx, s.Bounds, block); err != nil {
			return err
		}
		for ; taken+block.Len/stride >= sampleRows; stride *= 2 {
			taken = keepEverySecond(sample, taken)
		}
		var rows []uint32
		for ; next < block.Len; next += stride { // The shift keeps a scanner's pattern out of the sample.
			rows = append(rows, uint32(next+random.IntN(min(stride, block.Len-next))))
		}
		next, s.Points, taken = next-block.Len, s.Points+block.Len, taken+len(rows)
		if taken > sample.Len() {
			return nil // The source outgrows its count, so the pass ends in an error.
		}
		return readRows(ctx, block, rows, sample, taken-len(rows))
	})
	if err != nil {
		return nil, err
	}
	s.Sample = record.WithArrays(sample, taken, func(_ int, own geom.Array) any {
		t := record.ElementType(own.Data)
		return t.Slice(record.Bytes(own.Data)[:taken*record.Width(own.Shape)*t.Size()])
	})
	return s, nil
}

func keepEverySecond(sample *geom.Cloud, rows int) (kept int) {
	even := make([]uint32, rows/2)
	for i := range even {
		even[i] = uint32(2 * i)
	}
	for _, array := range record.Arrays(sample) {
		values := record.Bytes(array.Data)
		device.GatherRows(values, values, even, len(values)/sample.Len())
	}
	return len(even)
}

// readRows copies some rows of a block to those of a cloud on the host, from the given one on.
func readRows(ctx context.Context, block *device.Cloud, rows []uint32, host *geom.Cloud, at int) error {
	if len(rows) == 0 {
		return nil
	}
	listed, err := device.Lend(ctx, block.Device, rows)
	if err != nil {
		return err
	}
	defer listed.Close()
	selected, err := block.Select(ctx, listed)
	if err != nil {
		return err
	}
	defer selected.Close()
	return selected.ReadInto(ctx, host, at)
}
