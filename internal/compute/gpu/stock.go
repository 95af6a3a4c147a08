package gpu

import (
	"context"
	"slices"
	"sync"
)

// A gigabyte takes a driver about 30 ms to create, and as long to release. The calls here move that to a time at which
// the device waits for a file anyway.

const (
	// stockJobs is how many further jobs a stocked block may sit out.
	stockJobs = 1 << 12
	// leastShedBytes spares the blocks that the jobs of a stream pass on to each other.
	leastShedBytes = 32 << 20
)

// Stock sees that the pool has the blocks for so many buffers of a size, for a job that is many jobs away.
func (d *Device) Stock(ctx context.Context, count, size int) error {
	return d.Run(ctx, func(j *Job) error {
		var buffers []*Buffer
		var blocks []*block
		for range count {
			b := j.Alloc(size)
			buffers, blocks = append(buffers, b), append(blocks, b.segments...)
		}
		j.Free(buffers...)
		for _, b := range blocks {
			b.idleSince += stockJobs
		}
		return nil
	})
}

// Shed starts to release the large idle blocks, and returns what waits for that. Its caller waits before it closes the
// device, and should need no new block meanwhile, since the runtime would hold that up.
//
// A device that holds over half of its budget keeps them, so that no new block can overtake a release and pass it.
func (d *Device) Shed(ctx context.Context) (wait func()) {
	var large []*block
	_ = d.Run(ctx, func(j *Job) error { // The next job reports a failure.
		if j.err != nil || d.pool.held > d.Budget()/2 {
			return nil
		}
		d.dropGroups() // they would keep the memory alive
		d.native.Poll()
		d.pool.idle = slices.DeleteFunc(d.pool.idle, func(b *block) bool {
			if b.size >= leastShedBytes {
				large = append(large, b)
				d.pool.forget(b)
			}
			return b.size >= leastShedBytes
		})
		return nil
	})
	var releasing sync.WaitGroup
	releasing.Go(func() {
		for _, b := range large {
			b.native.Release()
		}
	})
	return releasing.Wait
}
