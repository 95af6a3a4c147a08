package voxel

import (
	"context"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/downsample"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// Downsample returns one point for each occupied voxel, sorted by z, y, x, with the colours, attributes and types of
// src. It also returns how many points it dropped, for being withheld or not finite. Items of a batch share no voxels.
//
// Colours and measurements are pooled by options.Feature, without their missing values. Unless that is PoolNearest, a class is the voxel's most
// common one, and all ids, flags and times are those of the first point of that class. See geom.Role.
//
// Points that the device or the host has no room for are taken in parts, with the same result. For a result that stays
// on the device, or is too large for the host, use cloud.Downsample.
func Downsample(ctx context.Context, dev *engine.Device, src geom.Source, options PoolOptions) (thinned *geom.Cloud, dropped int, err error) {
	if err := options.inside().Check(); err != nil {
		return nil, 0, err
	}
	points, err := outofcore.Open(ctx, opaque.Unwrap(dev), src)
	if err != nil {
		return nil, 0, err
	}
	defer points.Close()
	result, left, err := downsample.Cloud(ctx, points, options.inside())
	if err != nil {
		return nil, 0, err
	}
	defer result.Close()
	if thinned, err = result.Read(ctx); err != nil {
		return nil, 0, err
	}
	return thinned, left.NotFinite + left.Withheld, nil
}
