package outofcore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/cells"
)

// rangesInPart makes it rare that a sample's error leaves a range too large, and fills parts well.
const rangesInPart = 4

// cut is a cloud's points in a store, by ranges of their keys.
type cut struct {
	store *store
	// ranges are those that have points, in order.
	ranges []keyRange
	rows   int
}

// keyRange has the keys from low up to high.
type keyRange struct {
	low, high uint64
	bin
}

// Cut sorts the points into ranges of their keys, and spills them. One pass finds the bounds and a sample, from which
// the ranges are chosen, and a second fills them. The cloud is not read again.
func (v *Voxels) Cut(ctx context.Context) (err error) {
	c := v.Points.Share()
	defer func() { c.Close() }()
	isBatch := len(c.Schema.RowSplits) > 2
	if isBatch || v.Numbered {
		defer c.Close()
		c = numbered(c)
	}
	survey := v.Survey
	if survey == nil {
		wanted := c.Share()
		if !isBatch {
			wanted.Close()
			wanted = c.Only(record.Colors)
		}
		survey, err = TakeSurvey(ctx, wanted)
		if wanted.Close(); err != nil {
			return err
		}
	}
	if err := v.place(survey.Bounds, survey.Points); err != nil {
		return err
	}
	if v.Accept != nil {
		if err := v.Accept(survey); err != nil {
			return err
		}
	}
	capacity, err := c.capacity(ctx)
	if err != nil {
		return err
	}
	v.capacity.Store(min(cmp.Or(v.capacity.Load(), math.MaxInt), int64(capacity)))
	v.spill = NewSpill(c.Device)
	if v.cut, err = v.partition(ctx, c, survey, 0, math.MaxUint64); err == nil {
		v.Dropped = c.Len() - v.cut.rows
	}
	return err
}

// numbered adds a last column that holds each point's row.
func numbered(c *Cloud) *Cloud {
	schema := *c.Schema
	schema.Attributes = append(slices.Clone(schema.Attributes), geom.NamedArray{Name: "row", Array: geom.NewArray([]uint32{}, 0)})
	return c.Map(&schema, func(ctx context.Context, block *device.Cloud, first int) (*device.Cloud, error) {
		if first+block.Len > device.MaxElements {
			return nil, fmt.Errorf("a batch holds at most %d points; split the input", device.MaxElements)
		}
		rows := make([]uint32, block.Len)
		for i := range rows {
			rows[i] = uint32(first + i)
		}
		column, err := device.Lend(ctx, block.Device, rows)
		if err != nil {
			return nil, err
		}
		return block.With(&schema, map[int]*device.Column{len(block.Columns): device.ColumnOf(column, 1)}), nil
	}).Counted(c.Len())
}

// partition starts again with smaller blocks if the device runs short.
func (v *Voxels) partition(ctx context.Context, c *Cloud, survey *Survey, low, high uint64) (*cut, error) {
	limits, err := v.limitsFor(ctx, survey)
	if err != nil {
		return nil, err
	}
	for rows := min(int(v.capacity.Load())/2, BinRows(c.Device, c.Schema)); ; rows /= 2 {
		made, err := v.fill(ctx, c, max(fewestRows, rows), slices.Concat([]uint64{low}, limits, []uint64{high}))
		if !errors.Is(err, gpu.ErrTooLarge) || rows <= fewestRows {
			return made, err
		}
	}
}

// limitsFor returns keys that cut the sample evenly. A key that is met again gets a range to itself.
func (v *Voxels) limitsFor(ctx context.Context, survey *Survey) (limits []uint64, err error) {
	var rows []uint32
	if v.splits != nil {
		rows = survey.Sample.Attributes[len(survey.Sample.Attributes)-1].Data.([]uint32)
	}
	keys, err := cells.Keys(ctx, v.latticeOfRows(survey.Sample.Len(), rows), survey.Sample)
	if err != nil || len(keys) == 0 {
		return nil, err
	}
	slices.Sort(keys)
	part := min(int(v.capacity.Load()), PartRows(v.Points.Device))
	count := min(cells.MaxLimits, rangesInPart*parallel.Blocks(survey.Points, part))
	for i := range count {
		key := keys[i*len(keys)/count]
		if i > 0 && key == keys[(i-1)*len(keys)/count] {
			key++
		}
		limits = append(limits, key)
	}
	return slices.Compact(limits), nil
}

// fill spills the points by ranges that lie between ascending edges.
func (v *Voxels) fill(ctx context.Context, c *Cloud, rows int, edges []uint64) (*cut, error) {
	bins := v.spill.NewBins(c.Device, c.Schema, c, len(edges)-1)
	err := c.Each(ctx, rows, func(block *device.Cloud) error {
		l, err := v.latticeFor(ctx, block)
		if err != nil {
			return err
		}
		order, counts, err := cells.Partition(ctx, l, block, edges[1:len(edges)-1])
		if err != nil {
			return err
		}
		defer order.Close()
		return bins.Add(ctx, block, order, counts)
	})
	if err = cmp.Or(bins.Flush(), err); err != nil {
		bins.Close()
		return nil, err
	}
	made := &cut{store: bins.store}
	for i, filled := range bins.bins {
		if filled.rows > 0 {
			made.ranges, made.rows = append(made.ranges, keyRange{edges[i], edges[i+1], filled}), made.rows+filled.rows
		}
	}
	return made, nil
}
