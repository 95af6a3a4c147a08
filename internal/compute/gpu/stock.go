package gpu

import (
	"context"
	"slices"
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

// Shed releases one large idle block, if there is one. A release holds up submissions on any thread, so it is a job.
func (d *Device) Shed(ctx context.Context) error {
	return d.Run(ctx, func(j *Job) error {
		if at := slices.IndexFunc(d.pool.idle, func(b *block) bool { return b.size >= leastShedBytes }); at >= 0 && j.err == nil {
			d.dropGroups() // they would keep the memory alive
			d.releaseBlock(d.pool.idle[at])
			d.pool.idle = slices.Delete(d.pool.idle, at, at+1)
			d.native.Poll()
		}
		return nil
	})
}
