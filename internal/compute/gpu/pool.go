package gpu

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/voxcast/voxcast/internal/compute/wgpu"
)

const (
	storageUsage = wgpu.UsageStorage | wgpu.UsageCopySrc | wgpu.UsageCopyDst
	// idleJobs is how many jobs a block may sit out before its memory goes back to the system.
	idleJobs = 64
)

// block is one native buffer.
type block struct {
	native    wgpu.Buffer
	usage     wgpu.BufferUsage
	size      int64
	serial    int
	idleSince int
}

// pool recycles blocks, since creating one takes milliseconds, and keeps their sum under the budget, since some
// drivers crash instead of reporting that memory has run out.
type pool struct {
	budget           atomic.Int64
	starved          bool // the driver set the budget, by refusing an allocation
	held             int64
	blocks           map[*block]struct{}
	idle             []*block // by serial, so that a repeated job gets the same blocks and its bind groups again
	made, lent, jobs int
}

// sizeClass rounds up by at most an eighth, so that similar requests share blocks.
func sizeClass(size int64) int64 {
	return roundUp(max(size, 1), max(256, int64(1)<<bits.Len64(uint64(size))>>4))
}

func (p *pool) put(b *block) {
	b.idleSince = p.jobs
	at, _ := slices.BinarySearchFunc(p.idle, b, func(a, b *block) int { return a.serial - b.serial })
	p.idle = slices.Insert(p.idle, at, b)
}

func (p *pool) refusal(size int64) error {
	inUse := p.held
	for _, b := range p.idle {
		inUse -= b.size
	}
	const mebibyte = 1 << 20
	limit := "the budget is %.1f MiB; raise it (--memory)"
	if p.starved {
		limit = "the device ran out at %.1f MiB; close other programs that use it,"
	}
	return fmt.Errorf("%w: the job needs at least %.1f MiB of device memory, but "+limit+" or use the cpu device",
		ErrTooLarge, float64(inUse+size)/mebibyte, float64(p.budget.Load())/mebibyte)
}

// Room waits for its turn, and returns the budget and how much of it kept buffers take.
func (d *Device) Room(ctx context.Context) (budget, kept int64, err error) {
	err = d.Run(ctx, func(*Job) error {
		for b := range d.pool.blocks {
			if b.usage == storageUsage {
				kept += b.size
			}
		}
		for _, b := range d.pool.idle {
			kept -= b.size
		}
		return nil
	})
	return d.Budget(), kept, err
}

// takeBlock returns a storage block of exactly size bytes, or fails the job and returns nil.
func (j *Job) takeBlock(size int64) (b *block) {
	p := &j.device.pool
	if at := slices.IndexFunc(p.idle, func(b *block) bool { return b.size == size }); at >= 0 {
		b = p.idle[at]
		p.idle = slices.Delete(p.idle, at, at+1)
	} else {
		b = j.newBlock(storageUsage, size)
	}
	j.profile.addBlock(b)
	return b
}

// newBlock creates a block within the budget, or fails the job and returns nil.
func (j *Job) newBlock(usage wgpu.BufferUsage, size int64) *block {
	d, p := j.device, &j.device.pool
	for {
		if p.held+size > d.Budget() && j.Flush() == nil { // recorded work may name idle blocks
			d.trim(0)
		}
		if p.held+size > d.Budget() {
			j.fail(p.refusal(size))
		}
		if j.err != nil {
			return nil
		}
		j.reach(Allocating)
		native := d.native.NewBuffer(usage, size)
		err := d.takeFault()
		if err == nil {
			p.made++
			b := &block{native: native, usage: usage, size: size, serial: p.made}
			p.held += size
			p.blocks[b] = struct{}{}
			return b
		}
		native.Release()
		if errors.Is(err, errOutOfMemory) {
			p.starved = true
			p.budget.Store(p.held + size - 1) // the next round gives up idle blocks, or refuses
		} else {
			j.fail(err)
		}
	}
}

// trim releases the blocks that have been idle for at least so many jobs. No work may be recorded or running.
func (d *Device) trim(jobs int) {
	before := len(d.pool.idle)
	d.pool.idle = slices.DeleteFunc(d.pool.idle, func(b *block) bool {
		stale := d.pool.jobs-b.idleSince >= jobs
		if stale {
			d.releaseBlock(b)
		}
		return stale
	})
	if len(d.pool.idle) < before {
		d.dropGroups() // they would keep the memory alive
		d.native.Poll()
	}
}

// releaseBlock never destroys: a submission that named a destroyed buffer would abort.
func (d *Device) releaseBlock(b *block) {
	b.native.Release()
	d.pool.held -= b.size
	delete(d.pool.blocks, b)
}
