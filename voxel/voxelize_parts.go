package voxel

import (
	"context"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/cells"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// voxelizeInParts answers a request that does not fit. The planner's parts come in the order of their keys, so their
// voxels only need to be appended.
func voxelizeInParts[T prim.Float](ctx context.Context, r *request, cloud *geom.Cloud) (*Batch, error) {
	points, err := outofcore.Open(ctx, r.device, cloud)
	if err != nil {
		return nil, err
	}
	defer points.Close()
	plan := &outofcore.Voxels{Points: points, Numbered: true, Place: func([]prim.Interval, []uint32) (cells.Lattice, error) { return r.lattice, nil }}
	defer plan.Close()
	if err := plan.Cut(ctx); err != nil {
		return nil, err
	}
	all := newJoiner(r, plan.Dropped)
	if err := plan.EachPart(ctx, func(part outofcore.Part) error {
		if part.Crowd != nil {
			return all.addOneVoxel(ctx, part)
		}
		l := part.Lattice
		l.Splits = slices.Compact(slices.Clone(l.Splits)) // The other parts' items would take room on the device.
		result, err := voxelizeGPU(ctx, device.Values[T](part.Cloud.Columns[record.Points]), l, r.limits)
		if err != nil {
			return err
		}
		defer result.free()
		return all.add(ctx, part, result)
	}); err != nil {
		return nil, err
	}
	return all.finish(), nil
}

// joiner appends the voxels of parts to a batch, and holds each item to its cap across them.
type joiner struct {
	batch  *Batch
	limits caps
	// voxels counts those of each item so far.
	voxels []int64
	// part is the memory that each part's result is read into.
	part *Batch
}

func newJoiner(r *request, dropped int) *joiner {
	items, points := r.lattice.Items(), r.lattice.Points()-dropped
	mostVoxels := min(points, items*int(r.limits.voxels))
	batch := newBatch(r.previous, len(r.lattice.Axes), items, 0, min(points, mostVoxels*int(r.limits.points)))
	batch.PointIndices, batch.PointRowSplits[0], batch.Dropped = batch.PointIndices[:0], 0, dropped
	return &joiner{batch: batch, limits: r.limits, voxels: make([]int64, items)}
}

// sourceRows returns the column that the planner has numbered the points with.
func sourceRows(ctx context.Context, points *device.Cloud) ([]uint32, error) {
	return device.Values[uint32](points.Columns[len(points.Columns)-1]).Read(ctx)
}

// add takes the result for those of a part's items that have points. If the device fails it, it has added nothing.
func (j *joiner) add(ctx context.Context, part outofcore.Part, result *Result) error {
	rows, err := sourceRows(ctx, part.Cloud)
	if err == nil {
		j.part, err = result.ReadInto(ctx, j.part)
	}
	if err != nil {
		return err
	}
	own := j.part
	if err := parallel.For(ctx, len(own.PointIndices), 1<<16, func(_, first, end int) {
		for i := first; i < end; i++ {
			own.PointIndices[i] = int64(rows[own.PointIndices[i]])
		}
	}); err != nil {
		return err
	}
	j.batch.CappedVoxels += own.CappedVoxels
	splits, next := part.Lattice.Splits, own.BatchSplits
	for item := range j.voxels {
		if splits[item] < splits[item+1] {
			j.addVoxels(item, own, next[0], next[1])
			next = next[1:]
		}
	}
	return nil
}

// addOneVoxel takes a voxel that has more points than the device holds. They are in order, and so need no sort.
func (j *joiner) addOneVoxel(ctx context.Context, part outofcore.Part) error {
	var indices []int64
	for block, err := range part.Crowd.Blocks(ctx, 0) {
		if err != nil {
			return err
		}
		rows, err := sourceRows(ctx, block)
		if err != nil {
			return err
		}
		for _, row := range rows[:min(len(rows), int(j.limits.points)-len(indices))] {
			indices = append(indices, int64(row))
		}
		if len(indices) == int(j.limits.points) {
			break
		}
	}
	j.addVoxels(part.Item, &Batch{Coords: part.Cell, PointIndices: indices, PointRowSplits: []int64{0, int64(len(indices))}}, 0, 1)
	return nil
}

// addVoxels appends as many of the voxels from first to end as the item still has room for.
func (j *joiner) addVoxels(item int, from *Batch, first, end int64) {
	capped := max(0, end-first+j.voxels[item]-int64(j.limits.voxels))
	end, j.batch.CappedVoxels = end-capped, j.batch.CappedVoxels+int(capped)
	j.voxels[item] += end - first
	to, splits, dims := j.batch, from.PointRowSplits[first:end+1], int64(j.batch.Dims)
	shift := int64(len(to.PointIndices)) - splits[0]
	to.Coords = append(to.Coords, from.Coords[dims*first:dims*end]...)
	to.PointIndices = append(to.PointIndices, from.PointIndices[splits[0]:splits[end-first]]...)
	for _, split := range splits[1:] {
		to.PointRowSplits = append(to.PointRowSplits, split+shift)
	}
}

func (j *joiner) finish() *Batch {
	splits := j.batch.BatchSplits
	splits[0] = 0
	for item, voxels := range j.voxels {
		splits[item+1] = splits[item] + voxels
	}
	return j.batch
}
