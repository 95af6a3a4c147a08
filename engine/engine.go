// Package engine lists, chooses and opens the devices that Voxcast computes on: GPUs through WebGPU, and the
// processor itself as the device "cpu", which is always there. [Open] a device and pass it to the other packages:
//
//	cloud     filters, thins, classifies and searches point clouds of any size
//	voxel     voxelizes points, and makes grids and occupancy maps
//	raster    makes terrain models and other maps, and measures volumes
//	register  aligns one scan with another
//	fusion    makes meshes from depth images, scans and clouds
//	raycast   casts rays at meshes and grids, and measures distances to meshes
//	tensor    computes with arrays on the device
//	kernel    runs your own WGSL on those arrays and clouds
//	web       serves the viewer
//
// Package geom has the plain data that they take and give, and package format reads and writes it.
//
// # The shape of a call
//
// An operation takes a context, then a device unless its data lies on one, then the data, and last a struct of options.
// An option that is left at its zero value has its default, unless its comment says that it is required. The operation
// returns its result and an error. If it learns more on the way, such as how many points it left out, it returns a
// summary between the two. Errors wrap the values below, such as [ErrTooLarge], where those apply.
//
// # Ownership
//
// Whoever gets a value with a Close method closes it, and no call closes its
// arguments. Close may be repeated, and does nothing to a nil value. Closing a device frees all that is on it.
// Any later use gives [ErrClosed].
package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/opaque"
)

// The errors of all packages wrap these where they apply. Test for them with errors.Is.
var (
	// ErrNoDevice means that Options.Device names no device that is present.
	ErrNoDevice = errors.New("no such device")
	// ErrUnsupported means that the request is valid, but that this device, or any, cannot do it.
	ErrUnsupported = gpu.ErrUnsupported
	// ErrTooLarge means that the job exceeds a limit or the memory budget.
	ErrTooLarge = gpu.ErrTooLarge
	// ErrDeviceLost means that the device stopped answering, or that the system dropped it or some of its work. All data
	// on it is gone. Opening it again may work.
	ErrDeviceLost = gpu.ErrDeviceLost
	// ErrClosed means that a value, or the device that it is on, was used after its Close.
	ErrClosed = gpu.ErrClosed
)

// Options choose and configure a device.
type Options struct {
	// Device is "auto" (the default: a discrete GPU, else an integrated one, else cpu), "cpu", "gpu" (the best
	// adapter, a software one if there is no other), an id such as "gpu:1", or part of an adapter's name.
	// A comma list of these opens several devices as one, and "all" every usable one; see Device.Members.
	Device string
	// Memory caps the bytes used on each GPU. The default is three quarters of the free memory that a Vulkan driver
	// reports, and otherwise 16 GiB on a discrete GPU. An integrated GPU gets half of HostMemory, and any other at most
	// that. The cap shrinks when an allocation fails.
	Memory int64
	// HostMemory caps the bytes of the host's memory that a job's data takes; larger jobs are cut into pieces.
	// The default is two thirds of what is available within the limits of the machine, the container and ulimit.
	HostMemory int64
	// Minimal keeps to what every WebGPU adapter offers: no subgroups, f64 or i64, and the default limits.
	// Results are the same.
	Minimal bool
}

type handle = opaque.Handle[device.Device]

// Device is an open device. It is safe for concurrent use; a GPU runs one operation at a time.
type Device struct {
	handle
	info    Info
	noGPU   error
	members []*Device // nil for a single device
}

// Open opens the device that options choose. Only "auto" ever falls back to cpu.
func Open(ctx context.Context, options Options) (*Device, error) {
	if options.Memory < 0 {
		return nil, fmt.Errorf("the memory cap is %d bytes; it cannot be negative", options.Memory)
	}
	if options.HostMemory < 0 {
		return nil, fmt.Errorf("the host's memory cap is %d bytes; it cannot be negative", options.HostMemory)
	}
	dev, err := open(ctx, options)
	if err != nil {
		return nil, err
	}
	for _, member := range dev.members {
		member.remember(member.info.ID, options)
	}
	dev.remember(options.Device, options)
	return dev, nil
}

// remember keeps what it takes to open the device's successor.
func (d *Device) remember(spec string, options Options) {
	inside := opaque.Unwrap(d)
	inside.Spec, inside.Memory, inside.HostMemory, inside.Minimal = spec, options.Memory, options.HostMemory, options.Minimal
}

func open(ctx context.Context, options Options) (*Device, error) {
	spec := normalize(options.Device)
	if spec == cpuID {
		return openCPU(nil), nil
	}
	for {
		all, noGPU := adapters()
		openNamed := openOne
		if isSeveral(all, spec) {
			openNamed = openSeveral
		}
		dev, err := openNamed(ctx, all, noGPU, options)
		if numbersHold(ctx, all, dev) {
			return dev, err
		}
		if err == nil {
			_ = dev.Close() // it cannot fail
		}
	}
}

// Available returns nil if Open would open the devices that spec names, and otherwise why not.
func Available(ctx context.Context, spec string) error {
	dev, err := Open(ctx, Options{Device: spec})
	if err != nil {
		return err
	}
	return dev.Close()
}

func openOne(ctx context.Context, all []adapter, noGPU error, options Options) (*Device, error) {
	spec := normalize(options.Device)
	if spec == cpuID {
		return openCPU(nil), nil
	}
	chosen := choose(all, spec)
	switch {
	case len(chosen) == 0 && spec == auto:
		return openCPU(noGPU), nil
	case len(chosen) == 0:
		return nil, noSuchDevice(options.Device, all, noGPU)
	}
	dev, err := openFirst(ctx, chosen, options)
	if err != nil && spec == auto && ctx.Err() == nil {
		return openCPU(err), nil
	}
	return dev, err
}

// openFirst opens the first candidate that works, or says what is wrong with the best.
func openFirst(ctx context.Context, candidates []adapter, options Options) (_ *Device, problem error) {
	for _, candidate := range candidates {
		dev, err := candidate.open(ctx, options)
		if err == nil {
			return dev, nil
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if problem == nil {
			problem = fmt.Errorf("device %s (%s) cannot be used: %w", candidate.id, candidate.Name, err)
		}
	}
	return nil, problem
}

func openCPU(noGPU error) *Device {
	return &Device{handle: opaque.Wrap(new(device.Device)), info: cpuInfo(), noGPU: noGPU}
}

func (a adapter) open(ctx context.Context, options Options) (*Device, error) {
	dev, err := gpu.Open(ctx, a.Adapter, gpu.Options{Budget: options.Memory, HostBudget: options.HostMemory, Minimal: options.Minimal})
	if a.noteVerdict(err); err != nil {
		return nil, err
	}
	return &Device{handle: opaque.Wrap(&device.Device{GPU: dev, Software: a.isSoftware()}), info: a.openInfo(dev)}, nil
}

// Info describes the device, with the features and limits that it was opened with. Of several devices it describes
// the first, but its ID and Name list them all.
func (d *Device) Info() Info { return d.info }

// NoGPU returns why "auto" or "all" has only cpu, with the remedy, if the runtime or a driver was missing or failed.
// Otherwise it returns nil.
func (d *Device) NoGPU() error { return d.noGPU }

// Close waits for a running GPU operation, then frees the device and all data on it. If the GPU does not answer, Close
// returns after a few seconds.
func (d *Device) Close() error {
	opaque.Unwrap(d).Close()
	return nil
}
