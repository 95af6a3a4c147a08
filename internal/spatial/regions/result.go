package regions

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// Result is columns with a row for each point of the asking cloud, in its order. It is safe for concurrent use, and
// its owner closes it.
type Result struct {
	source *outofcore.Cloud
	// One of these is set. The columns of held are its attributes.
	held    *device.Cloud
	spilled *spilledRows
	owners  atomic.Int32 // beyond the first
}

// Compute is Each for work that returns new columns on the part's device, with a row for each point of its Asking.
// Only those of its own points are kept. Each blank is a slice, such as []float32{0, 0, 0}, that has the type and the
// width of a column. It is the row that the points get which are withheld or not finite.
func (p *Plan) Compute(ctx context.Context, blanks []any, work func(*Part) ([]*device.Column, error)) (*Result, error) {
	r := &Result{source: p.asking().cloud.Share()}
	r.spilled = newSpilledRows(p.device(), blanks, p.Queries.All)
	err := p.Each(ctx, func(part *Part) error {
		columns, err := work(part)
		if err != nil {
			return err
		}
		made := r.spilled.cloudOf(part.Asking().Len, columns)
		if part.IsOnly && made.Len == p.Queries.All {
			r.held = made
			return nil
		}
		defer made.Close()
		return r.spilled.add(ctx, part, made)
	})
	if err = cmp.Or(r.spilled.bins.Flush(), err); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Close frees the result, once the clouds that were made of it are closed too. A nil one is left alone.
func (r *Result) Close() {
	if r != nil && r.owners.Add(-1) == -1 {
		r.held.Close()
		r.spilled.bins.Close()
		r.source.Close()
	}
}

// Len returns the number of rows.
func (r *Result) Len() int { return r.spilled.rows }

// Lend lends use so many rows of the columns, from the first given, on the job's device. It does not read the source,
// and is fastest when the rows are asked for in order.
func (r *Result) Lend(ctx context.Context, first, rows int, use func(columns []*device.Column) error) (err error) {
	var block *device.Cloud
	if r.held != nil {
		block, err = r.held.Slice(ctx, first, rows)
	} else {
		block, err = r.spilled.read(ctx, first, rows)
	}
	if err != nil {
		return err
	}
	defer block.Close()
	return use(block.Columns[firstResult:])
}

// Step makes a block of a new cloud from one of the asking cloud, which starts at the row first, and its rows of the
// columns. They are lent, so it shares those that it keeps.
type Step func(ctx context.Context, block *device.Cloud, first int, columns []*device.Column) (*device.Cloud, error)

// Map returns the cloud that step makes of the asking one, block by block in each pass. It keeps r open.
func (r *Result) Map(schema *geom.Cloud, step Step) *outofcore.Cloud {
	r.owners.Add(1)
	return r.source.Map(schema, func(ctx context.Context, block *device.Cloud, first int) (made *device.Cloud, err error) {
		if first+block.Len > r.Len() {
			return nil, errSourceChanged
		}
		err = r.Lend(ctx, first, block.Len, func(columns []*device.Column) (err error) {
			made, err = step(ctx, block, first, columns)
			return err
		})
		return made, err
	}).Owning(r.Close)
}

// Attach is Map to the asking cloud with the columns as the arrays of these numbers, which replace its own or follow them.
func (r *Result) Attach(schema *geom.Cloud, arrays ...int) *outofcore.Cloud {
	return r.Map(schema, func(_ context.Context, block *device.Cloud, _ int, columns []*device.Column) (*device.Cloud, error) {
		given := map[int]*device.Column{}
		for i, array := range arrays {
			given[array] = columns[i].Share()
		}
		return block.With(schema, given), nil
	}).Counted(r.Len())
}
