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
	rows      int
	extents   []extent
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
	v.memory.Store(spillMemory(c.Device))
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
	// The store's writers hold a few blocks, which must fit the host too.
	hostRows := int(spillMemory(c.Device)) / (spillFiles + 1) / rowBytes(c.Schema)
	for rows := min(int(v.capacity.Load())/2, partRows(c.Device)/4, hostRows); ; rows /= 2 {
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
	part := min(int(v.capacity.Load()), partRows(v.Points.Device))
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
	made := &cut{store: newStore(c, &v.memory), ranges: make([]keyRange, len(edges)-1)}
	for i := range made.ranges {
		made.ranges[i].low, made.ranges[i].high = edges[i], edges[i+1]
	}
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
		return made.add(ctx, block, order, counts)
	})
	if err = cmp.Or(made.store.flush(), err); err != nil {
		made.store.close()
		return nil, err
	}
	made.ranges = slices.DeleteFunc(made.ranges, func(r keyRange) bool { return r.rows == 0 })
	return made, nil
}

func (c *cut) add(ctx context.Context, block *device.Cloud, order *device.Array[uint32], counts []int) error {
	if order.Len == 0 {
		return nil
	}
	sorted, err := block.Select(ctx, order)
	if err != nil {
		return err
	}
	defer sorted.Close()
	kept, err := c.store.add(ctx, sorted)
	if err != nil {
		return err
	}
	first := 0
	for i, rows := range counts {
		if r := &c.ranges[i]; rows > 0 {
			r.rows, r.extents = r.rows+rows, append(r.extents, extent{kept, first, rows})
			first += rows
		}
	}
	c.rows += first
	return nil
}
