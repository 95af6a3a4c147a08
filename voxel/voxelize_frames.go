package voxel

import (
	"context"
	"slices"
	"sync"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/spatial/cells"
)

// A LiDAR frame takes a GPU less time than its round trips do. So frames that wait for one GPU at the same time go
// through it together, as the items of one batch.
const (
	frameBytes  = 8 << 20
	convoyBytes = 64 << 20
	// budgetShare is how many times a convoy's points the memory budget must hold.
	budgetShare = 32
)

// frame is one caller's small cloud.
type frame struct {
	device *device.Device
	values any
	bytes  int
	cells  cells.Lattice
	limits caps
	// board tells the caller that a job has taken the frame, and done that the job has ended.
	board func()
	done  chan struct{}
	// convoy is the result, of which the frame is an item, or nil if the job failed.
	convoy *convoy
	item   int
}

// convoy is the result for some frames, as the device has it.
type convoy struct {
	dims                                      int
	coords                                    []int32
	pointIndices, pointRowSplits, batchSplits []uint32
	// rowSplits says where each frame starts among all points, and inside among those within range.
	rowSplits, inside []uint32
}

// platform holds the frames that no job has taken yet.
var platform struct {
	sync.Mutex
	frames []*frame
}

// voxelizeFrame returns nil if the job that took the frame failed, which may be for another caller's reasons.
func voxelizeFrame[T prim.Float](ctx context.Context, f *frame) *Batch {
	waiting, board := context.WithCancel(ctx)
	defer board()
	f.board, f.done = board, make(chan struct{})
	platform.Lock()
	platform.frames = append(platform.frames, f)
	platform.Unlock()

	_ = f.device.GPU.Run(waiting, func(j *gpu.Job) error { // A failure leaves the frame without a convoy.
		taken, cells := gather[T](f)
		if taken == nil {
			return nil
		}
		var result *convoy
		defer func() {
			for item, passenger := range taken {
				passenger.convoy, passenger.item = result, item
				close(passenger.done)
			}
		}()
		c, err := runConvoy[T](j, taken, cells)
		if err == nil {
			result = c
		}
		return err
	})
	if leave(f) {
		return nil
	}
	if <-f.done; f.convoy == nil {
		return nil
	}
	return f.convoy.batchOf(f.item)
}

// leave takes a frame off the platform, and reports whether it was still there.
func leave(f *frame) bool {
	platform.Lock()
	defer platform.Unlock()
	before := len(platform.frames)
	platform.frames = slices.DeleteFunc(platform.frames, func(other *frame) bool { return other == f })
	return len(platform.frames) < before
}

// gather takes first, unless another job has, and the frames that can go with it.
func gather[T prim.Float](first *frame) (taken []*frame, cells cells.Lattice) {
	if !leave(first) {
		return nil, cells
	}
	platform.Lock()
	defer platform.Unlock()
	taken, cells = []*frame{first}, first.cells
	room := int(min(convoyBytes, first.device.GPU.Budget()/budgetShare)) - first.bytes
	platform.frames = slices.DeleteFunc(platform.frames, func(f *frame) bool {
		_, sameType := f.values.([]T)
		if !sameType || f.device != first.device || f.limits != first.limits || len(f.cells.Axes) != len(cells.Axes) || f.bytes > room {
			return false
		}
		joined, fits := cells.Join(f.cells)
		if fits {
			taken, cells, room = append(taken, f), joined, room-f.bytes
			f.board()
		}
		return fits
	})
	return taken, cells
}

func runConvoy[T prim.Float](j *gpu.Job, frames []*frame, cells cells.Lattice) (*convoy, error) {
	if len(frames) > 1 {
		j.RoundSizes()
	}
	var values [][]T
	for _, f := range frames {
		values = append(values, f.values.([]T))
	}
	kept, err := selectVoxels[T](j, frames[0].device, gpu.Upload(j, values...), cells, frames[0].limits)
	if err != nil {
		return nil, err
	}
	dims := len(cells.Axes)
	c := &convoy{
		dims: dims, rowSplits: cells.Splits, coords: parallel.Unzeroed[int32](dims * kept.voxels),
		pointIndices: parallel.Unzeroed[uint32](kept.points), pointRowSplits: parallel.Unzeroed[uint32](kept.voxels + 1),
		batchSplits: make([]uint32, len(frames)+1), inside: make([]uint32, len(frames)+1),
	}
	inside := j.Alloc(4 * len(c.inside))
	prim.Gather{Source: kept.allStarts, Rows: kept.firstVoxels, Len: len(c.inside), Width: 1}.Into(j, inside)
	return c, j.Read(
		gpu.Into(c.coords, kept.cells), gpu.Into(c.pointIndices, kept.pointIndices),
		gpu.Into(c.pointRowSplits, kept.pointRowSplits), gpu.Into(c.batchSplits, kept.batchSplits), gpu.Into(c.inside, inside))
}

// batchOf returns one frame's part, counted from its own first point. Each caller does this for itself.
func (c *convoy) batchOf(item int) *Batch {
	first, end := int(c.batchSplits[item]), int(c.batchSplits[item+1])
	splits := c.pointRowSplits[first : end+1]
	return &Batch{
		Dims:           c.dims,
		Coords:         append([]int32{}, c.coords[c.dims*first:c.dims*end]...),
		PointIndices:   countedFrom(c.rowSplits[item], c.pointIndices[splits[0]:splits[end-first]]),
		PointRowSplits: countedFrom(splits[0], splits),
		BatchSplits:    []int64{0, int64(end - first)},
		Dropped:        int(c.rowSplits[item+1]-c.rowSplits[item]) - int(c.inside[item+1]-c.inside[item]),
	}
}

func countedFrom(first uint32, values []uint32) []int64 {
	counted := parallel.Unzeroed[int64](len(values))
	for i, value := range values {
		counted[i] = int64(value - first)
	}
	return counted
}
