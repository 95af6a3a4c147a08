// Package downsample gives one point for each occupied voxel of a cloud, with all of its attributes.
package downsample

import (
	"cmp"
	"context"
	"fmt"

	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/host/progress"
	"github.com/voxcast/voxcast/internal/spatial/cells"
	"github.com/voxcast/voxcast/internal/spatial/filter"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/reduce"
)

// Mode says how the values of a voxel's points become one. The first five are voxel.PoolMode's.
type Mode int

// The modes.
const (
	Mean Mode = iota
	Nearest
	Center
	Max
	Majority
	// lead takes the value of the one point that stands for the voxel.
	lead
)

// Rule says where cells lie, as voxel.CellRule does.
type Rule int

// The rules.
const (
	MinCells Rule = iota + 1
	WorldCells
	PoolingCells
)

// Options are voxel.PoolOptions.
type Options struct {
	Size              float64
	Cells             Rule
	Position, Feature Mode
}

// Check reports options that mean nothing.
func (o Options) Check() error {
	switch {
	case o.Cells < 0 || o.Cells > PoolingCells:
		return fmt.Errorf("the cell rule is %d; use MinCells, WorldCells or PoolingCells", o.Cells)
	case o.Position < Mean || o.Position > Center:
		return fmt.Errorf("the position mode is %d; use PoolMean, PoolNearest or PoolCenter", o.Position)
	case o.Feature < Mean || o.Feature > Majority || o.Feature == Center:
		return fmt.Errorf("the feature mode is %d; use PoolMean, PoolNearest, PoolMax or PoolMajority", o.Feature)
	}
	return cells.CheckSize(o.Size)
}

// Lattice places the cells for points of type T.
func Lattice[T prim.Float](bounds []prim.Interval, splits []uint32, o Options) (cells.Lattice, error) {
	switch o.Cells {
	case WorldCells:
		return cells.OfQuotients[T](bounds, splits, o.Size)
	case PoolingCells:
		return cells.OfProducts[T](bounds, splits, o.Size)
	default:
		return cells.OfGrids(bounds, splits, o.Size, nil)
	}
}

// LeftOut counts the points that lie in no voxel.
type LeftOut struct{ NotFinite, Withheld int }

// Cloud returns the voxels' points. It reads c only until it returns. A result that fits stays on the device, and any
// other is worked out from spilled points in each pass over it.
func Cloud(ctx context.Context, c *outofcore.Cloud, options Options) (*outofcore.Cloud, LeftOut, error) {
	if err := cmp.Or(options.Check(), c.Check3D()); err != nil {
		return nil, LeftOut{}, err
	}
	live, err := filter.WithoutWithheld(ctx, c)
	if err != nil {
		return nil, LeftOut{}, err
	}
	defer live.Close()
	thinned, dropped, err := thin(ctx, live, options)
	return thinned, LeftOut{dropped, c.Len() - live.Len()}, err
}

func thin(ctx context.Context, c *outofcore.Cloud, options Options) (thinned *outofcore.Cloud, dropped int, err error) {
	t := newThinning(c.Schema, options)
	plan := &outofcore.Voxels{Points: c, Place: func(bounds []prim.Interval, splits []uint32) (cells.Lattice, error) {
		if t.isSingle() {
			return Lattice[float32](bounds, splits, options)
		}
		return Lattice[float64](bounds, splits, options)
	}}
	if done, err := plan.AtOnce(ctx, func(whole outofcore.Part) error {
		// The sort takes about as long as all the columns together.
		columns := int64(len(t.modes))
		progress.Report(ctx, "Reducing", 0, 2*columns)
		defer progress.Report(ctx, "Reducing", 2*columns, 2*columns)
		v, err := t.group(ctx, whole)
		if err != nil {
			return err
		}
		defer v.close()
		if t.schema.RowSplits != nil {
			counts, err := v.ItemCounts(ctx, whole.Lattice.Splits)
			if err != nil {
				return err
			}
			t.schema.RowSplits = splitsOf(counts)
		}
		reduced, err := t.reduce(ctx, v, whole.Cloud, func(array int) { progress.Report(ctx, "Reducing", columns+int64(array), 2*columns) })
		if err == nil {
			thinned, dropped = outofcore.Hold(reduced), whole.Cloud.Len-v.Order.Len
		}
		return err
	}); done {
		return thinned, dropped, err
	}
	if err = plan.Cut(ctx); err == nil && t.schema.RowSplits != nil {
		t.schema.RowSplits, err = countItems(ctx, plan)
	}
	if err != nil {
		plan.Close()
		return nil, 0, err
	}
	return plan.Result(t.schema, t.part), plan.Dropped, nil
}

// countItems takes a pass, since a cloud's row splits come before its points.
func countItems(ctx context.Context, plan *outofcore.Voxels) ([]int64, error) {
	counts := make([]int, plan.Lattice.Items())
	err := plan.EachPart(ctx, func(part outofcore.Part) error {
		if part.Crowd != nil {
			counts[part.Item]++
			return nil
		}
		g, _, err := reduce.ByCell(ctx, part.Lattice, part.Cloud, false)
		if err != nil {
			return err
		}
		defer g.Close()
		own, err := g.ItemCounts(ctx, part.Lattice.Splits)
		for item, count := range own {
			counts[item] += count
		}
		return err
	})
	return splitsOf(counts), err
}

func splitsOf(counts []int) []int64 {
	splits := make([]int64, len(counts)+1)
	for item, count := range counts {
		splits[item+1] = splits[item] + int64(count)
	}
	return splits
}
