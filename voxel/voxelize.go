// Package voxel turns points and meshes into voxels. Cells, indices and counts are the same on every device.
//
//   - [NewGrid] and [GridFromMesh] build a [Grid]: a sparse set of voxels to look up, carve, combine or cast rays at.
//   - [Downsample] thins a cloud to one point a voxel.
//   - [Voxelize], [Pool] and [PadFeatures] are Open3D's operations for machine learning, on arrays of package tensor.
//   - [NewOccupancy] maps free, occupied and unknown space from posed scans.
package voxel

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/spatial/cells"
	"github.com/voxcast/voxcast/tensor"
)

// Options are the arguments of Voxelize. Numbers are rounded to the precision of the points.
type Options struct {
	// Size is the voxel's edge on each axis. It is required. One value serves every axis.
	Size []float64
	// Min and Max are the corners of the range, both included; points outside it are dropped.
	// Each defaults to the bound of the finite points. One value serves every axis.
	Min, Max []float64
	// RowSplits cuts the points into batch items, which share no voxels: item b is rows RowSplits[b] up to
	// RowSplits[b+1]. The default is one item.
	RowSplits []int64
	// MaxPoints, if set, is how many points a voxel keeps: those with the lowest indices.
	MaxPoints *int
	// MaxVoxels, if set, is how many voxels each item keeps: the first in sorted order.
	MaxVoxels *int
}

// Voxelize groups points [N,D], with D from 1 to 8, by voxel, on the device that holds them. It gives the answers of
// Open3D's ml.ops.voxelize, except that a point on the range's upper bound belongs to the last cell, and
// that a range which is a whole number of voxels but for rounding has that many cells.
func Voxelize[T float32 | float64](ctx context.Context, points *tensor.Array[T], options Options) (*Result, error) {
	array, shape := opaque.Unwrap(points), points.Shape()
	if err := array.Check(); err != nil {
		return nil, err
	}
	if err := checkShape(shape); err != nil {
		return nil, err
	}
	return voxelizeResident(ctx, array, shape, options)
}

func checkShape(shape []int) error {
	if len(shape) != 2 || shape[1] < 1 || shape[1] > cells.MaxDims {
		return fmt.Errorf("the points have shape %v; it must be [N,D] with D from 1 to %d", shape, cells.MaxDims)
	}
	return nil
}

func voxelizeResident[T prim.Float](ctx context.Context, points *device.Array[T], shape []int, options Options) (*Result, error) {
	l, limits, err := plan[T](shape, options, func() ([]prim.Interval, error) { return device.Bounds(ctx, points, shape[1]) })
	if err != nil {
		return nil, err
	}
	return voxelizeOn(ctx, points, l, limits)
}

func voxelizeOn[T prim.Float](ctx context.Context, points *device.Array[T], l cells.Lattice, limits caps) (*Result, error) {
	if points.Device.GPU == nil {
		return voxelizeCPU(ctx, points, l, limits)
	}
	return voxelizeGPU(ctx, points, l, limits)
}

// findBounds returns those of the finite points. It is called only if the options leave the range open.
type findBounds func() ([]prim.Interval, error)

// plan checks the options, and completes them from the points.
func plan[T prim.Float](shape []int, options Options, bounds findBounds) (l cells.Lattice, limits caps, err error) {
	if l, err = latticeFor[T](shape[0], shape[1], options, bounds); err != nil {
		return l, limits, err
	}
	if limits.points, err = capOf("points a voxel", options.MaxPoints); err != nil {
		return l, limits, err
	}
	limits.voxels, err = capOf("voxels an item", options.MaxVoxels)
	return l, limits, err
}

// caps are MaxPoints and MaxVoxels, with the largest value for none.
type caps struct{ points, voxels uint32 }

// bite reports whether the caps could remove anything from so many voxels and points.
func (c caps) bite(voxels, points int) bool {
	return int(c.voxels) < voxels || int(c.points) <= points-voxels
}

func capOf(what string, limit *int) (uint32, error) {
	if limit == nil {
		return math.MaxUint32, nil
	}
	if *limit < 0 {
		return 0, fmt.Errorf("the cap on %s is %d; it must be 0 or more", what, *limit)
	}
	return uint32(min(*limit, math.MaxUint32)), nil
}

func latticeFor[T prim.Float](n, dims int, options Options, bounds findBounds) (l cells.Lattice, err error) {
	if len(options.Size) == 0 {
		return l, errors.New("the voxel size is missing; set Options.Size")
	}
	sizes, err := perAxis("the voxel size", options.Size, dims, cells.CheckSize)
	if err != nil {
		return l, err
	}
	splits, err := cells.CheckSplits(options.RowSplits, n)
	if err != nil {
		return l, err
	}
	ranges, err := rangesFor[T](dims, options, bounds)
	if err != nil {
		return l, err
	}
	return cells.OverRange[T](ranges, sizes, splits)
}

func rangesFor[T prim.Float](dims int, options Options, findBounds findBounds) ([]prim.Interval, error) {
	finite := func(x float64) error {
		if x := float64(T(x)); !math.IsNaN(x) && !math.IsInf(x, 0) {
			return nil
		}
		return fmt.Errorf("the range has a bound of %g; it must be a finite %T", x, T(0))
	}
	low, err := perAxis("the range's minimum", options.Min, dims, finite)
	if err != nil {
		return nil, err
	}
	high, err := perAxis("the range's maximum", options.Max, dims, finite)
	if err != nil {
		return nil, err
	}
	ranges := make([]prim.Interval, dims)
	if low == nil || high == nil {
		bounds, err := findBounds()
		if err != nil {
			return nil, err
		}
		copy(ranges, bounds)
	}
	for axis := range ranges {
		switch r := &ranges[axis]; {
		case low != nil && high != nil:
			if r.Low, r.High = low[axis], high[axis]; r.Low > r.High {
				return nil, fmt.Errorf("the range's minimum %g is above its maximum %g on axis %d; swap them", r.Low, r.High, axis)
			}
		case low != nil:
			r.Low, r.High = low[axis], max(low[axis], r.High)
		case high != nil:
			r.Low, r.High = min(high[axis], r.Low), high[axis]
		}
	}
	return ranges, nil
}

// perAxis checks values and returns one for each axis, or nil for none.
func perAxis(what string, values []float64, dims int, check func(float64) error) ([]float64, error) {
	if len(values) == 0 {
		return nil, nil
	}
	if len(values) != 1 && len(values) != dims {
		return nil, fmt.Errorf("%s has %d values, but the points have %d axes; give one value, or one for each axis", what, len(values), dims)
	}
	all := make([]float64, dims)
	for axis := range all {
		all[axis] = values[axis%len(values)]
		if err := check(all[axis]); err != nil {
			return nil, err
		}
	}
	return all, nil
}
