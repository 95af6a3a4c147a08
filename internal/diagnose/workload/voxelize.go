package workload

import (
	"context"
	"errors"
	"fmt"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/tensor"
	"github.com/voxcast/voxcast/voxel"
)

// voxelizeJob is a batched voxelize of points of type T in three dimensions.
type voxelizeJob[T float32 | float64] struct {
	size                 geom.Vec3
	box                  geom.Box
	maxPoints, maxVoxels *int
}

func (j voxelizeJob[T]) run(ctx context.Context, dev *engine.Device, input *geom.Cloud) (Report, error) {
	resident, batch, err := j.timeResident(ctx, dev, input)
	if err != nil {
		return Report{}, err
	}
	residentSum := checksum(batch)
	var previous *voxel.Batch
	batch, hostToHost, err := measure(ctx, "host_to_host", func(ctx context.Context) (*voxel.Batch, error) {
		return j.hostToHost(ctx, previous, dev, input)
	}, func(batch *voxel.Batch) error {
		previous = batch // cleared, so that the check sees only what the last run wrote
		clear(batch.Coords)
		clear(batch.PointIndices)
		clear(batch.PointRowSplits)
		clear(batch.BatchSplits)
		return nil
	})
	if err != nil {
		return Report{}, err
	}
	// Transfers have no timestamps, so these stages would only repeat the resident ones.
	hostToHost.Stages = nil
	if err := j.check(input, batch); err != nil {
		return Report{}, fmt.Errorf("wrong output: %w", err)
	}
	if checksum(batch) != residentSum {
		return Report{}, errors.New("wrong output: two runs on the same points differ")
	}
	return Report{
		Voxels: len(batch.Coords) / 3, Checksum: residentSum, Timings: []Timing{resident, hostToHost},
		WorkingBytesPerPoint: float64(max(0, resident.DeviceBytes-residentBytes(batch))) / float64(input.Len()),
	}, nil
}

// residentBytes is the size of a batch's values on the device, where indices have 32 bits.
func residentBytes(batch *voxel.Batch) int64 {
	return 4 * int64(len(batch.Coords)+len(batch.PointIndices)+len(batch.PointRowSplits)+len(batch.BatchSplits))
}

// timeChecked is timeResident for a workload that has no other run to check.
func (j voxelizeJob[T]) timeChecked(ctx context.Context, dev *engine.Device, input *geom.Cloud) (Timing, *voxel.Batch, error) {
	timing, batch, err := j.timeResident(ctx, dev, input)
	if err != nil {
		return timing, nil, err
	}
	if err := j.check(input, batch); err != nil {
		return timing, nil, fmt.Errorf("wrong output: %w", err)
	}
	return timing, batch, nil
}

func (j voxelizeJob[T]) timeResident(ctx context.Context, dev *engine.Device, input *geom.Cloud) (timing Timing, _ *voxel.Batch, err error) {
	points, err := tensor.From(ctx, dev, input.Points.Data.([]T), input.Points.Shape...)
	if err != nil {
		return timing, nil, err
	}
	defer func() { err = errors.Join(err, points.Close()) }()
	result, timing, err := measure(ctx, "resident", func(ctx context.Context) (*voxel.Result, error) {
		return voxel.Voxelize(ctx, points, j.options(input))
	}, (*voxel.Result).Close)
	if err != nil {
		return timing, nil, err
	}
	batch, err := result.Read(ctx)
	return timing, batch, errors.Join(err, result.Close())
}

func (j voxelizeJob[T]) hostToHost(ctx context.Context, previous *voxel.Batch, dev *engine.Device, input *geom.Cloud) (*voxel.Batch, error) {
	return voxel.VoxelizeHostInto(ctx, previous, dev, input.Points, j.options(input))
}

func (j voxelizeJob[T]) options(input *geom.Cloud) voxel.Options {
	return voxel.Options{
		Size: j.size[:], Min: j.box.Min[:], Max: j.box.Max[:],
		RowSplits: input.RowSplits, MaxPoints: j.maxPoints, MaxVoxels: j.maxVoxels,
	}
}
