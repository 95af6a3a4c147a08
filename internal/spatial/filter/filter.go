// Package filter keeps the points of a cloud that pass an expression, a box, polygons and a stride.
//
// All of these become one tree of conditions. Both kinds of device walk it a column at a time, so no expression needs
// a shader of its own.
package filter

import (
	"cmp"
	"context"
	"fmt"
	"go/token"
	"math"
	"slices"
	"sort"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/spatial/cells"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/polygons"
)

// Options are cloud.FilterOptions.
type Options struct {
	Where    string
	Box      *geom.Box
	Polygons []geom.Polygon
	Every    int
}

// Check reports options that cannot work on a cloud of that schema, or with nil, on any cloud.
func (o Options) Check(schema *geom.Cloud) error {
	switch {
	case o.Every < 0:
		return fmt.Errorf("the option Every is %d; it must be 1 or more, or 0 to keep all points", o.Every)
	case o.Box != nil && slices.ContainsFunc(slices.Concat(o.Box.Min[:], o.Box.Max[:]), math.IsNaN):
		return fmt.Errorf("the box runs from %v to %v; its sides must be numbers", o.Box.Min, o.Box.Max)
	case o.Where != "":
		if _, err := compile(o.Where, schema); err != nil {
			return err
		}
	}
	return polygons.Check(o.Polygons)
}

// condition joins all tests. The polygons come first, since they set the marks and cannot join them.
func (o Options) condition(schema *geom.Cloud) (*condition, error) {
	all := &condition{kind: allOf}
	if o.Polygons != nil {
		all.parts = append(all.parts, &condition{kind: inPolygons})
	}
	if o.Where != "" {
		where, err := compile(o.Where, schema)
		if err != nil {
			return nil, err
		}
		all.parts = append(all.parts, where)
	}
	for axis := 0; o.Box != nil && axis < 3; axis++ {
		v := coordinate(schema, axis)
		all.parts = append(all.parts, compare(v, token.GEQ, constant(o.Box.Min[axis])), compare(v, token.LEQ, constant(o.Box.Max[axis])))
	}
	if o.Every > 1 || len(all.parts) == 0 {
		all.parts = append(all.parts, &condition{kind: everyNth, n: max(1, o.Every)})
	}
	return all, nil
}

// filter is the options, made ready for one cloud.
type filter struct {
	condition  *condition
	countsRows bool
	area       *polygons.Index
	areaOnGPU  *polygons.OnGPU
}

// Cloud returns the points that pass, which are found anew in each pass over them. Only for a cloud with row splits
// does it read c at once, since those come before the points.
func Cloud(ctx context.Context, c *outofcore.Cloud, options Options) (*outofcore.Cloud, error) {
	if err := cmp.Or(c.Check3D(), options.Check(nil), ctx.Err()); err != nil {
		return nil, err
	}
	f, err := newFilter(ctx, c.Schema, options)
	if err != nil {
		return nil, err
	}
	near, err := c.Within(ctx, f.meets)
	if err != nil {
		return nil, err
	}
	defer near.Close()
	if err := f.upload(ctx, c.Device); err != nil {
		return nil, err
	}
	passed, err := f.cloud(ctx, near, f.keep)
	if err != nil {
		f.areaOnGPU.Close()
		return nil, err
	}
	return passed.Owning(f.areaOnGPU.Close), nil
}

func (f *filter) cloud(ctx context.Context, c *outofcore.Cloud, keep outofcore.Step) (_ *outofcore.Cloud, err error) {
	schema, count := *c.Schema, -1
	schema.Width, schema.Height = 0, 0
	if schema.RowSplits != nil {
		if schema.RowSplits, err = f.rowSplits(ctx, c); err != nil {
			return nil, err
		}
		count = int(schema.RowSplits[len(schema.RowSplits)-1])
	}
	if f.countsRows {
		return c.MapInFile(&schema, keep).Counted(count), nil
	}
	return c.Map(&schema, keep).Counted(count), nil
}

func newFilter(ctx context.Context, schema *geom.Cloud, options Options) (f *filter, err error) {
	f = &filter{countsRows: options.Every > 1}
	if f.condition, err = options.condition(schema); err == nil && options.Polygons != nil {
		f.area, err = polygons.NewIndex(ctx, options.Polygons, scaleOf(schema))
	}
	return f, err
}

func (f *filter) upload(ctx context.Context, dev *device.Device) error {
	if f.area == nil || dev.GPU == nil {
		return nil
	}
	return dev.GPU.Run(ctx, func(j *gpu.Job) error {
		f.areaOnGPU = f.area.Upload(j)
		return nil
	})
}

// rows lists those of a block that pass. First is the number of its first row in the whole.
func (f *filter) rows(ctx context.Context, block *device.Cloud, first int) (*device.Column, error) {
	if block.Device.GPU == nil {
		return f.rowsCPU(ctx, block, first)
	}
	return f.rowsGPU(ctx, block, first)
}

func (f *filter) keep(ctx context.Context, block *device.Cloud, first int) (*device.Cloud, error) {
	rows, err := f.rows(ctx, block, first)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	if rows.Len == block.Len {
		return block.Share(), nil
	}
	return block.Select(ctx, device.Values[uint32](rows))
}

// rowSplits counts the points that pass before each of c's splits.
func (f *filter) rowSplits(ctx context.Context, c *outofcore.Cloud) ([]int64, error) {
	old, splits := c.Schema.RowSplits, []int64{0}
	first, kept := 0, 0
	if err := c.Each(ctx, 0, func(block *device.Cloud) error {
		listed, err := f.rows(ctx, block, first)
		if err != nil {
			return err
		}
		defer listed.Close()
		rows, err := device.Values[uint32](listed).Read(ctx)
		for len(splits) < len(old) && int(old[len(splits)]) <= first+block.Len {
			split := int(old[len(splits)]) - first
			splits = append(splits, int64(kept+sort.Search(len(rows), func(i int) bool { return int(rows[i]) >= split })))
		}
		first, kept = first+block.Len, kept+len(rows)
		return err
	}); err != nil {
		return nil, err
	}
	if _, err := cells.CheckSplits(old, first); err != nil {
		return nil, err
	}
	return append(splits, make([]int64, len(old)-len(splits))...), nil // A cloud without points has no block.
}

// firstNth returns the first row of a block whose number in the whole is a multiple of n.
func firstNth(first, n int) int { return (n - first%n) % n }
