package filter

import (
	"context"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Region returns where points of a cloud of that schema may pass.
func (o Options) Region(ctx context.Context, schema *geom.Cloud) (record.Region, error) {
	if err := o.Check(nil); err != nil {
		return nil, err
	}
	f, err := newFilter(ctx, schema, o)
	return f.meets, err
}

func (f *filter) meets(box geom.Box) bool { return f.mayHold(f.condition, box) }

// mayHold is false only if a condition fails for every point in a box.
func (f *filter) mayHold(c *condition, box geom.Box) bool {
	switch c.kind {
	case allOf:
		return !slices.ContainsFunc(c.parts, func(part *condition) bool { return !f.mayHold(part, box) })
	case anyOf:
		return slices.ContainsFunc(c.parts, func(part *condition) bool { return f.mayHold(part, box) })
	case inPolygons:
		return f.area.Meets(box)
	case everyNth:
		return true
	}
	if v := c.value; v.kind != fieldValue || v.array != record.Points || v.stored != record.Float64 {
		return true
	}
	low, high := prim.Ordinal(box.Min[c.value.component]), prim.Ordinal(box.Max[c.value.component])
	if c.isNegated {
		return low < c.low || high > c.high
	}
	return low <= c.high && high >= c.low
}
