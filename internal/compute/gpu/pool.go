package gpu

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"sync/atomic"
	"time"

	"github.com/voxcast/voxcast/internal/compute/wgpu"
	"github.com/voxcast/voxcast/internal/host/memory"
)

const (
	storageUsage = wgpu.UsageStorage | wgpu.UsageCopySrc | wgpu.UsageCopyDst
	// idleJobs is how many jobs a block may sit out before its memory goes back to the system.
	idleJobs = 64
	// idleTime is how long a device may go without a job before all its idle blocks go back, since others share the card.
	idleTime = 3 * time.Second
	// A block under leastSlackBytes is quick to create, and is lent only at its exact size.
	leastSlackBytes = 1 << 20
)

// block is one native buffer.
type block struct {
	native    wgpu.Buffer
	usage     wgpu.BufferUsage
	size      int64
	slack     int64 // the bytes beyond what its borrower asked for
	serial    int
	idleSince int
}

// pool recycles blocks, since creating one takes milliseconds, and keeps their sum under the budget, since some
// drivers crash instead of reporting that memory has run out.
type pool struct {
	budget           atomic.Int64
	starved          bool // the driver set the budget, by refusing an allocation
	onHost           bool // the blocks are the host's memory
	held, slack      int64
	blocks           map[*block]struct{}
	idle             []*block // by serial, so that a repeated job gets the same blocks and its bind groups again
	made, lent, jobs int
	idleTime         time.Duration
	timer            *time.Timer // calls releaseIdle
}

// sizeClass rounds up by at most an eighth, so that similar requests share blocks.
func sizeClass(size int64) int64 {
	return roundUp(max(size, 1), max(256, int64(1)<<bits.Len64(uint64(size))>>4))
}

func (p *pool) put(b *block) {
	p.slack -= b.slack
	b.idleSince, b.slack = p.jobs, 0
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

// slackWithin returns how many bytes of a budget may be lent beyond what was asked for. They cannot be taken back when
// memory runs short, so a small budget has none.
func slackWithin(budget int64) int64 { return max(0, budget-1<<30) / 32 }

// takeIdle removes the smallest idle block of size to most bytes, unless it is over a quarter too large, or returns nil.
func (p *pool) takeIdle(size, most int64) *block {
	if most = min(most, size+size/4, size+slackWithin(p.budget.Load())-p.slack); size < leastSlackBytes || most < size {
		most = size
	}
	best := -1
	for at, b := range p.idle {
		if size <= b.size && b.size <= most {
			best, most = at, b.size-1
		}
	}
	if best < 0 {
		return nil
	}
	b := p.idle[best]
	p.idle = slices.Delete(p.idle, best, best+1)
	b.slack = b.size - size
	p.slack += b.slack
	return b
}

// takeBlock returns a storage block of size to most bytes, or fails the job and returns nil.
func (j *Job) takeBlock(size, most int64) *block {
	b := j.device.pool.takeIdle(size, most)
	if b == nil {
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
		if j.err != nil || !j.takeFromHost(size) {
			return nil
		}
		j.reach(Allocating)
		native := d.native.NewBuffer(d.nativeUsage(usage), size)
		err := d.takeFault()
		if err == nil {
			p.made++
			b := &block{native: native, usage: usage, size: size, serial: p.made}
			p.held += size
			p.blocks[b] = struct{}{}
			return b
		}
		native.Release()
		p.returnToHost(size)
		if errors.Is(err, errOutOfMemory) {
			p.starved = true
			p.budget.Store(p.held + size - 1) // the next round gives up idle blocks, or refuses
		} else {
			j.fail(err)
		}
	}
}

func (d *Device) nativeUsage(usage wgpu.BufferUsage) wgpu.BufferUsage {
	if usage == storageUsage {
		return usage | d.traits.Maps
	}
	return usage
}

// takeFromHost counts a new block against the host's budget where it is the host's memory, or fails the job.
func (j *Job) takeFromHost(size int64) bool {
	if !j.device.pool.onHost || memory.TakeOutside(size) == nil {
		return true
	}
	if j.Flush() != nil {
		return false
	}
	j.device.trim(0)
	err := memory.TakeOutside(size)
	if err != nil {
		j.fail(err)
	}
	return err == nil
}

func (p *pool) returnToHost(size int64) {
	if p.onHost {
		memory.ReturnOutside(size)
	}
}

// trim releases the blocks that have been idle for at least so many jobs. No work may be recorded or running.
func (d *Device) trim(jobs int) {
	before := len(d.pool.idle)
	d.pool.idle = slices.DeleteFunc(d.pool.idle, func(b *block) bool {
		stale := max(0, d.pool.jobs-b.idleSince) >= jobs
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

// shed releases all idle blocks and the staging. No work may be recorded or running.
func (d *Device) shed() {
	d.trim(0)
	d.dropGroups()
	for _, r := range []*ring{&d.upload, &d.download} {
		for i, s := range r.slots {
			if r.slots[i] = (slot{}); s.block != nil {
				d.releaseBlock(s.block)
			}
		}
	}
}

// restartIdleTime needs no turn.
func (p *pool) restartIdleTime() { p.timer.Reset(p.idleTime) }

func (d *Device) releaseIdle() {
	select {
	case d.turn <- struct{}{}:
		defer d.endTurn()
	default:
		return // the running job will restart the timer
	}
	if d.unusable() == nil && !d.waiter.behind {
		d.freed.recycle()
		d.trim(0)
	}
}

// releaseBlock never destroys: a submission that named a destroyed buffer would abort.
func (d *Device) releaseBlock(b *block) {
	b.native.Release()
	d.pool.held -= b.size
	d.pool.returnToHost(b.size)
	delete(d.pool.blocks, b)
}
