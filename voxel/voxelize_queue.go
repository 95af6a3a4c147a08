package voxel

import (
	"context"
	"slices"
	"sync"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/spatial/cells"
)

// A LiDAR frame takes a GPU less time than its round trips do. So clouds that wait for one GPU at the same time go
// through it in one job, as the items of one batch.
const (
	// Clouds share a job up to sharedBytes of points, and as long as the memory budget is budgetShare times as large.
	sharedBytes = 64 << 20
	budgetShare = 32
)

// request is one call of VoxelizeHost on a GPU.
type request struct {
	device   *device.Device
	values   any
	bytes    int
	lattice  cells.Lattice
	limits   caps
	previous *Batch

	// stopWaiting tells the caller that another's job has taken the request, and done that the job has ended.
	stopWaiting func()
	done        chan struct{}
	// answer is nil unless the job succeeded.
	answer *answer
}

// queue holds the requests that no job has taken yet.
var queue struct {
	sync.Mutex
	requests []*request
}

// voxelizeQueued answers a request in a job of its own, or in that of another caller who gets the GPU first.
func voxelizeQueued[T prim.Float](ctx context.Context, r *request) (*Batch, error) {
	waiting, stopWaiting := context.WithCancel(ctx)
	defer stopWaiting()
	r.stopWaiting, r.done = stopWaiting, make(chan struct{})
	queue.Lock()
	queue.requests = append(queue.requests, r)
	queue.Unlock()

	isAlone := false
	err := r.device.GPU.Run(waiting, func(j *gpu.Job) error {
		taken, l := takeWith[T](r)
		if isAlone = len(taken) == 1; taken == nil {
			return nil
		}
		defer func() {
			for _, other := range taken {
				close(other.done)
			}
		}()
		return answerRequests[T](j, taken, l)
	})
	if dequeue(r) {
		return nil, err
	}
	if <-r.done; r.answer == nil && !isAlone { // A shared job may have failed for another caller's reasons.
		err = r.device.GPU.Run(ctx, func(j *gpu.Job) error { return answerRequests[T](j, []*request{r}, r.lattice) })
	}
	if r.answer == nil {
		return nil, err
	}
	return r.answer.renumbered(), nil
}

// dequeue reports whether the request was still waiting.
func dequeue(r *request) bool {
	queue.Lock()
	defer queue.Unlock()
	before := len(queue.requests)
	queue.requests = slices.DeleteFunc(queue.requests, func(other *request) bool { return other == r })
	return len(queue.requests) < before
}

// takeWith takes first, unless another job has, and the requests that can share a job with it.
func takeWith[T prim.Float](first *request) (taken []*request, l cells.Lattice) {
	if !dequeue(first) {
		return nil, l
	}
	queue.Lock()
	defer queue.Unlock()
	taken, l = []*request{first}, first.lattice
	room := int(min(sharedBytes, first.device.GPU.Budget()/budgetShare)) - first.bytes
	queue.requests = slices.DeleteFunc(queue.requests, func(r *request) bool {
		if _, sameType := r.values.([]T); !sameType || !first.goesWith(r) || r.bytes > room {
			return false
		}
		joined, fits := l.Join(r.lattice)
		if fits {
			taken, l, room = append(taken, r), joined, room-r.bytes
			r.stopWaiting()
		}
		return fits
	})
	return taken, l
}

func (r *request) goesWith(other *request) bool {
	return r.device == other.device && r.limits == other.limits && len(r.lattice.Axes) == len(other.lattice.Axes) &&
		r.lattice.Items() == 1 && other.lattice.Items() == 1
}
