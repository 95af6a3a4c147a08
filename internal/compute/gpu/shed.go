package gpu

import (
	"context"
	"sync"
)

// Shed starts to give the idle blocks back to the system, and returns what waits for that. Its caller waits before it
// closes the device. A gigabyte takes a driver 30 ms, which the last jobs need not wait for and Close then saves.
//
// A device that holds over half of its budget keeps them, since new blocks could overtake their release.
func (d *Device) Shed(ctx context.Context) (wait func()) {
	var idle []*block
	_ = d.Run(ctx, func(j *Job) error { // The next job reports a failure.
		if j.err != nil || d.pool.held > d.Budget()/2 || d.pool.onHost {
			return nil
		}
		d.dropGroups() // they would keep the memory alive
		d.native.Poll()
		idle, d.pool.idle = d.pool.idle, nil
		for _, b := range idle {
			d.pool.held -= b.size
			delete(d.pool.blocks, b)
		}
		return nil
	})
	var releasing sync.WaitGroup
	releasing.Go(func() {
		for _, b := range idle {
			b.native.Release()
		}
	})
	return releasing.Wait
}
