package voxel

import (
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/spatial/cells"
)

// offsets say where a request's share of a job starts: among the rows of the input, those within range, all voxels,
// and the voxels and points that are kept.
type offsets struct{ row, inRange, anyVoxel, voxel, point int }

// answer is a request's share of a job's result. Its indices count from the start of the job.
type answer struct {
	batch *Batch
	first offsets
}

// answerRequests voxelizes the requests as the batch l, and reads each one's share straight into its own slices.
func answerRequests[T prim.Float](j *gpu.Job, requests []*request, l cells.Lattice) error {
	if len(requests) > 1 {
		j.RoundSizes()
	}
	var values [][]T
	for _, r := range requests {
		values = append(values, r.values.([]T))
	}
	kept, err := selectVoxels[T](j, requests[0].device, gpu.Upload(j, values...), l, requests[0].limits, len(requests) == 1)
	if err != nil {
		return err
	}
	starts, err := kept.offsetsOf(j, l, len(requests))
	if err != nil {
		return err
	}
	dims, batches := len(l.Axes), make([]*Batch, len(requests))
	parallel.Do(len(requests), func(i int) {
		r, first, end := requests[i], starts[i], starts[i+1]
		batches[i] = newBatch(r.previous, dims, r.lattice.Items(), end.voxel-first.voxel, end.point-first.point)
		batches[i].Dropped = r.lattice.Points() - (end.inRange - first.inRange)
		batches[i].CappedVoxels = (end.anyVoxel - first.anyVoxel) - (end.voxel - first.voxel)
	})
	var readbacks []gpu.Readback
	for i, batch := range batches {
		readbacks = append(readbacks,
			gpu.Into(batch.Coords, kept.cells).From(dims*starts[i].voxel),
			gpu.WidenedInto(batch.PointIndices, kept.pointIndices).From(starts[i].point),
			gpu.WidenedInto(batch.PointRowSplits, kept.pointRowSplits).From(starts[i].voxel),
			gpu.WidenedInto(batch.BatchSplits, kept.batchSplits).From(i))
	}
	if err := j.Read(readbacks...); err != nil {
		return err
	}
	for i, r := range requests {
		r.answer = &answer{batches[i], starts[i]}
	}
	return nil
}

// offsetsOf returns those of each request, and then the totals. Where there are several requests, each is one item.
func (s *selection) offsetsOf(j *gpu.Job, l cells.Lattice, requests int) ([]offsets, error) {
	all := make([]offsets, requests+1)
	all[requests] = offsets{l.Points(), l.Points() - s.dropped, s.allVoxels, s.voxels, s.points}
	if requests == 1 {
		return all, nil
	}
	lookUp := func(source, rows *gpu.Buffer) *gpu.Buffer {
		found := j.Alloc(4 * requests)
		prim.Gather{Source: source, Rows: rows, Len: requests, Width: 1}.Into(j, found)
		return found
	}
	inRange, allVoxels, voxels, points := make([]uint32, requests), make([]uint32, requests), make([]uint32, requests), make([]uint32, requests)
	err := j.Read(gpu.Into(inRange, lookUp(s.allStarts, s.firstVoxels)), gpu.Into(allVoxels, s.firstVoxels),
		gpu.Into(voxels, s.batchSplits), gpu.Into(points, lookUp(s.pointRowSplits, s.batchSplits)))
	for i := range requests {
		all[i] = offsets{int(l.Splits[i]), int(inRange[i]), int(allVoxels[i]), int(voxels[i]), int(points[i])}
	}
	return all, err
}

// renumbered returns the batch with indices that count from its own start. Each caller does this while the GPU goes on.
func (a *answer) renumbered() *Batch {
	subtract(a.batch.PointIndices, a.first.row)
	subtract(a.batch.PointRowSplits, a.first.point)
	subtract(a.batch.BatchSplits, a.first.voxel)
	return a.batch
}

func subtract(values []int64, amount int) {
	if amount == 0 {
		return
	}
	for i := range values {
		values[i] -= int64(amount)
	}
}
