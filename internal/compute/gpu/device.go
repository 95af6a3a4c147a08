// Package gpu runs kernels on a WebGPU device, and guards against every abort and silent failure of the runtime
// that can be guarded.
//
// All work happens in a Job, which has the device to itself. Callers name buffers, kernels and sizes; they never
// hold a native handle, a mapping or an encoder, so they cannot reach a state that would end the process.
package gpu

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"sync"
	"time"

	"github.com/voxcast/voxcast/internal/compute/wgpu"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// The conditions that callers tell apart. Package engine exports them.
var (
	ErrUnsupported = errors.New("not supported")
	ErrTooLarge    = memory.ErrTooLarge
	ErrDeviceLost  = errors.New("the device was lost")
	ErrClosed      = errors.New("already closed")
)

var errDeviceClosed = fmt.Errorf("the device is %w", ErrClosed)

// Options adjust how a device is opened.
type Options struct {
	// Budget caps the bytes of all buffers; 0 means a share of what is free.
	Budget int64
	// HostBudget bounds that default where the adapter's memory is the host's; 0 means the host's own default.
	HostBudget int64
	// Minimal uses no optional shader feature, and WebGPU's default limits.
	Minimal bool

	verdicts string // a test's own folder for them
}

// Device is an open WebGPU adapter. It is safe for concurrent use.
type Device struct {
	Limits   wgpu.Limits
	Features []wgpu.Feature

	// Faults, frees and the budget are reached without the turn, so that no caller waits for another's job.
	faults faults
	freed  freeList

	// turn is held by the one job that may run, and guards all fields below. The runtime keeps one stream of errors
	// for a device, so concurrent callers would receive each other's.
	turn     chan struct{}
	native   *wgpu.Device
	software bool
	traits   Traits
	waiter   waiter
	width    int      // see widthOf
	flags    []string // the defines that tell shaders of optional features

	pool     pool
	kernels  map[Kernel]*compiled
	programs []*program // the one that was used last comes last
	groups   map[string]wgpu.BindGroup
	walks    map[string]*cost // by pipeline and data
	arena    arena
	upload   ring
	download ring
	clock    *clock
	serials  *serials // nil unless submissions are numbered
	// lastRecording is empty. Each job records into the last one's memory, since fresh pages cost more than the recording.
	lastRecording recording
	params        [maxParamsBytes]byte // those of the launch under way
}

// Open opens an adapter with those of its features that compute correctly.
func Open(ctx context.Context, adapter *wgpu.Adapter, options Options) (*Device, error) {
	d := &Device{
		turn:     make(chan struct{}, 1),
		software: adapter.Type == wgpu.AdapterSoftware,
		traits:   traitsFor(ctx, adapter),
		width:    widthOf(adapter.Type),
		kernels:  map[Kernel]*compiled{},
		walks:    map[string]*cost{},
		groups:   map[string]wgpu.BindGroup{},
		pool:     pool{blocks: map[*block]struct{}{}, idleTime: idleTime, onHost: adapter.Type != wgpu.AdapterDiscrete},
		upload:   ring{usage: wgpu.UsageMapWrite | wgpu.UsageCopySrc},
		download: ring{usage: wgpu.UsageMapRead | wgpu.UsageCopyDst},
	}
	d.pool.budget.Store(cmp.Or(options.Budget, leastDefault))
	if adapter.Has(wgpu.FeatureTimestamps) {
		d.Features = append(d.Features, wgpu.FeatureTimestamps)
	}
	due, requested := trialsFor(adapter, options.Minimal), slices.Clone(d.Features)
	for _, t := range due {
		requested = append(requested, t.features...)
	}
	if d.traits.Maps != 0 {
		requested = append(requested, wgpu.FeatureMappableStorage)
	}
	var err error
	if d.native, err = adapter.Open(requested, options.Minimal, d.noteFault); err != nil {
		return nil, err
	}
	d.waiter.native, d.waiter.polled = d.native, d.traits.Polled
	d.Limits = d.native.Limits
	d.Limits.BindingBytes &^= largestElement - 1
	d.pool.timer = time.AfterFunc(idleTime, d.releaseIdle)
	// Asking for the free memory runs beside the first job. Any earlier, it would wait for the Vulkan loader's one lock.
	var asking sync.WaitGroup
	budget := options.Budget
	if budget == 0 {
		asking.Go(func() { budget = options.defaultBudget(adapter.Type, d.traits.Maps != 0, adapter.FreeMemory) })
	}
	err = d.admit(ctx, due, verdictFileIn(cmp.Or(options.verdicts, verdictFolder(ctx)), adapter, due))
	if asking.Wait(); err != nil {
		d.Close()
		return nil, err
	}
	d.pool.budget.Store(budget)
	return d, nil
}

func (d *Device) endTurn() { <-d.turn }

// segmentBytes is the size of each full segment of a buffer that exceeds one binding.
func (d *Device) segmentBytes() int64 { return 1 << (bits.Len64(uint64(d.Limits.BindingBytes)) - 1) }

// Close waits for the running job and frees everything on the device, buffers still in use included. A device that
// does not end its work is not waited for long, and is freed when it does.
func (d *Device) Close() {
	d.waiter.closing.Store(true)
	d.turn <- struct{}{}
	defer d.endTurn()
	if d.faults.closed.Swap(true) {
		return
	}
	d.pool.timer.Stop()
	d.pool.returnToHost(d.pool.held)
	if d.waiter.behind || d.Lost() {
		d.waiter.whenIdle(d.release)
	} else {
		d.release()
	}
}

func (d *Device) release() {
	d.dropKernels()
	d.keepPrograms(0)
	for b := range d.pool.blocks {
		b.native.Release()
	}
	if d.clock != nil {
		d.clock.stamps.Release()
	}
	d.native.Release()
}
