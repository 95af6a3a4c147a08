package voxel

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/gpu"
	"github.com/voxcast/voxcast/internal/opaque"
	"github.com/voxcast/voxcast/internal/pool"
	"github.com/voxcast/voxcast/internal/prim"
	"github.com/voxcast/voxcast/internal/resident"
)

// Downsample returns one point for each occupied voxel, sorted by z, y, x, with the colours, attributes and types of
// src. It also returns how many points it dropped for not being finite. Items of a batch share no voxels.
//
// Colours and measurements are pooled by options.Feature. Labels and other ids take the majority, unless that mode is
// PoolNearest. Ids are the attributes named like labels, and integers that are not named like a measurement.
func Downsample(ctx context.Context, device *engine.Device, src geom.Source, options PoolOptions) (thinned *geom.Cloud, dropped int, err error) {
	if err := options.check(); err != nil {
		return nil, 0, err
	}
	cloud, err := geom.Collect(ctx, src)
	if err != nil {
		return nil, 0, err
	}
	if err := cloud.Validate(); err != nil {
		return nil, 0, err
	}
	if points, ok := cloud.Points.Data.([]float32); ok {
		return downsample(ctx, opaque.Unwrap(device), cloud, points, options)
	}
	return downsample(ctx, opaque.Unwrap(device), cloud, cloud.Points.Data.([]float64), options)
}

func downsample[T prim.Float](ctx context.Context, device *resident.Device, cloud *geom.Cloud, xyz []T, options PoolOptions) (*geom.Cloud, int, error) {
	points, err := resident.Lend(ctx, device, xyz)
	if err != nil {
		return nil, 0, err
	}
	p, positions, err := poolPoints(ctx, points, cloud.Points.Shape, cloud.RowSplits, options)
	points.Close()
	if err != nil {
		return nil, 0, err
	}
	defer p.close()
	xyz, err = positions.Read(ctx)
	positions.Close()
	if err != nil {
		return nil, 0, err
	}
	thinned := geom.NewCloud(xyz)
	thinned.Frame, thinned.Georeference = cloud.Frame, cloud.Georeference
	if cloud.RowSplits != nil {
		if thinned.RowSplits, err = resident.ReadWidened(ctx, p.batchSplits); err != nil {
			return nil, 0, err
		}
	}
	if cloud.Colors != nil && len(cloud.Colors) == 3*cloud.Len() {
		if thinned.Colors, err = poolHost(ctx, p, cloud.Colors, 3, options.Feature, 32); err != nil {
			return nil, 0, err
		}
	}
	for _, attribute := range cloud.Attributes {
		if attribute.Data, err = poolAttribute(ctx, p, attribute, modeFor(attribute, options.Feature)); err != nil {
			return nil, 0, fmt.Errorf("attribute %q: %w", attribute.Name, err)
		}
		attribute.Shape = withRows(attribute.Shape, p.Len())
		thinned.Attributes = append(thinned.Attributes, attribute)
	}
	return thinned, p.dropped, nil
}

func modeFor(attribute geom.NamedArray, feature PoolMode) PoolMode {
	if pool.IsID(attribute) && feature != PoolNearest {
		return PoolMajority
	}
	return feature
}

func poolAttribute(ctx context.Context, p *pooling, attribute geom.NamedArray, mode PoolMode) (any, error) {
	width, areMeanNormals := rowWidth(attribute.Shape), attribute.Name == "normals" && mode == PoolMean
	switch values := attribute.Data.(type) {
	case []float32:
		return poolFloats(ctx, p, values, width, mode, areMeanNormals)
	case []float64:
		return poolFloats(ctx, p, values, width, mode, areMeanNormals)
	case []bool:
		pooled, err := poolHost(ctx, p, mapped(values, oneIf), width, mode, 1)
		return mapped(pooled, func(value int32) bool { return value != 0 }), err
	case []int8:
		return poolNarrow(ctx, p, values, width, mode)
	case []uint8:
		return poolNarrow(ctx, p, values, width, mode)
	case []int16:
		return poolNarrow(ctx, p, values, width, mode)
	case []uint16:
		return poolNarrow(ctx, p, values, width, mode)
	case []int32:
		return poolHost(ctx, p, values, width, mode, 32)
	case []uint32:
		return poolHost(ctx, p, values, width, mode, 32)
	case []int64:
		return poolHost(ctx, p, values, width, mode, 32)
	}
	return poolHost(ctx, p, attribute.Data.([]uint64), width, mode, 32)
}

// poolFloats can count a row that has a NaN as zeros, which Open3D does for normals that could not be estimated.
func poolFloats[T prim.Float](ctx context.Context, p *pooling, values []T, width int, mode PoolMode, zeroNaNs bool) ([]T, error) {
	isNaN := func(value T) bool { return math.IsNaN(float64(value)) }
	if zeroNaNs && slices.ContainsFunc(values, isNaN) {
		values = slices.Clone(values)
		for row := range slices.Chunk(values, width) {
			if slices.ContainsFunc(row, isNaN) {
				clear(row)
			}
		}
	}
	return poolHost(ctx, p, values, width, mode, 32)
}

// poolNarrow pools integers that are smaller than a device's word.
func poolNarrow[T int8 | uint8 | int16 | uint16](ctx context.Context, p *pooling, values []T, width int, mode PoolMode) ([]T, error) {
	pooled, err := poolHost(ctx, p, mapped(values, func(value T) int32 { return int32(value) }), width, mode, reflect.TypeFor[T]().Bits())
	return mapped(pooled, func(value int32) T { return T(value) }), err
}

// poolHost takes one column to the device and back, so that a cloud's attributes need not fit there together.
func poolHost[T gpu.Word](ctx context.Context, p *pooling, values []T, width int, mode PoolMode, bits int) ([]T, error) {
	array, err := resident.Lend(ctx, p.coords.Device, values)
	if err != nil {
		return nil, err
	}
	defer array.Close()
	pooled, err := poolColumn(ctx, p, pool.Column[T]{Array: array, Width: width}, mode, bits)
	if err != nil {
		return nil, err
	}
	defer pooled.Close()
	return pooled.Read(ctx)
}

func mapped[From, To any](values []From, convert func(From) To) []To {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = convert(value)
	}
	return converted
}

func oneIf(condition bool) int32 {
	if condition {
		return 1
	}
	return 0
}
