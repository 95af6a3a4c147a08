package voxel

import (
	"cmp"
	"context"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/spatial/cells"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// Downsample returns one point for each occupied voxel, sorted by z, y, x, with the colours, attributes and types of
// src. It also returns how many points it dropped for not being finite. Items of a batch share no voxels.
//
// Colours and measurements are pooled by options.Feature. Labels and other ids take the majority, unless that mode is
// PoolNearest. Ids are the attributes named like labels, and integers that are not named like a measurement.
//
// Points that the device or the host has no room for are taken in pieces, with the same result. The host's memory then
// follows the voxels, and MinCells costs another pass over src.
func Downsample(ctx context.Context, dev *engine.Device, src geom.Source, options PoolOptions) (thinned *geom.Cloud, dropped int, err error) {
	if err := cmp.Or(options.check(), opaque.Unwrap(dev).Check(), device.CheckSource(src)); err != nil {
		return nil, 0, err
	}
	plan := &outofcore.Plan{
		Device: opaque.Unwrap(dev), Source: src, Anchored: options.Cells == WorldCells || options.Cells == PoolingCells,
		Lattice: func(bounds []prim.Interval, splits []uint32, double bool) (cells.Lattice, error) {
			if double {
				return poolingLattice[float64](bounds, splits, options)
			}
			return poolingLattice[float32](bounds, splits, options)
		},
	}
	done, err := plan.Whole(ctx, func(cloud *geom.Cloud) (err error) {
		if points, ok := cloud.Points.Data.([]float32); ok {
			thinned, dropped, err = downsample(ctx, plan.Device, cloud, points, options)
		} else {
			thinned, dropped, err = downsample(ctx, plan.Device, cloud, cloud.Points.Data.([]float64), options)
		}
		return err
	})
	if !done {
		return downsampleInPieces(ctx, plan, options)
	}
	return thinned, dropped, err
}

func downsample[T prim.Float](ctx context.Context, dev *device.Device, cloud *geom.Cloud, xyz []T, options PoolOptions) (*geom.Cloud, int, error) {
	points, err := device.Lend(ctx, dev, xyz)
	if err != nil {
		return nil, 0, err
	}
	defer points.Close()
	l, err := latticeOver(ctx, points, cloud.RowSplits, options)
	if err != nil {
		return nil, 0, err
	}
	p, positions, err := poolPoints(ctx, points, l, options)
	points.Close()
	if err != nil {
		return nil, 0, err
	}
	defer p.close()
	if xyz, err = positions.Take(ctx); err != nil {
		return nil, 0, err
	}
	var rowSplits []int64
	if cloud.RowSplits != nil {
		if rowSplits, err = device.ReadWidened(ctx, p.batchSplits); err != nil {
			return nil, 0, err
		}
	}
	thin := newThinning(cloud, options.Feature)
	values := thin.valuesOf(cloud)
	thinned, err := thin.result(xyz, p.Len(), rowSplits, func(i int, c column) (any, error) { return c.pool(ctx, p, values[i]) })
	return thinned, p.dropped, err
}

// thinning has a column for each attribute of a cloud, and then one for its colours if it has any.
type thinning struct {
	like    *geom.Cloud
	columns []column
}

func newThinning(like *geom.Cloud, mode PoolMode) *thinning {
	t := &thinning{like: like}
	for _, attribute := range like.Attributes {
		t.columns = append(t.columns, columnFor(attribute, mode))
	}
	if like.HasColor() {
		t.columns = append(t.columns, wordColumn[float32](3, mode))
	}
	return t
}

// valuesOf returns a cloud's values for each column.
func (t *thinning) valuesOf(cloud *geom.Cloud) (values []any) {
	for _, attribute := range cloud.Attributes {
		values = append(values, attribute.Data)
	}
	return append(values, cloud.Colors)[:len(t.columns)]
}

// result puts a cloud together from its points and what pooled gives for each column.
func (t *thinning) result(xyz any, rows int, rowSplits []int64, pooled func(i int, c column) (any, error)) (*geom.Cloud, error) {
	thinned := &geom.Cloud{
		Points: geom.Array{Shape: []int{rows, 3}, Data: xyz}, RowSplits: rowSplits, Frame: t.like.Frame, Georeference: t.like.Georeference,
	}
	for i, c := range t.columns {
		values, err := pooled(i, c)
		if err != nil {
			return nil, err
		}
		if i == len(t.like.Attributes) {
			thinned.Colors = values.([]float32)
			break
		}
		attribute := t.like.Attributes[i]
		attribute.Shape, attribute.Data = withRows(attribute.Shape, rows), values
		thinned.Attributes = append(thinned.Attributes, attribute)
	}
	return thinned, nil
}
