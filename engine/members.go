package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
)

// Members returns the devices that d consists of: hardware GPUs from the best, cpu, then software GPUs. A single device
// is its own member. Each is an ordinary device, and is closed with d.
//
// Arrays, grids and voxel work live on the first. Ray and point queries whose results go to the host are shared out.
func (d *Device) Members() []*Device {
	if d.members == nil {
		return []*Device{d}
	}
	return slices.Clone(d.members)
}

// Failure returns why a member of several devices first handed its work to the others, or nil if it never has.
// Such a query still succeeds. For the several devices together, it joins the failures of all members.
func (d *Device) Failure() error {
	failures := []error{opaque.Unwrap(d).Failure()}
	for _, member := range d.members {
		if err := member.Failure(); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", member.info.ID, err))
		}
	}
	return errors.Join(failures...)
}

// openSeveral opens the members side by side, since each can take most of a second.
func openSeveral(ctx context.Context, all []adapter, noGPU error, options Options) (*Device, error) {
	var openers []func() (*Device, error)
	every := false
	for spec := range strings.SplitSeq(options.Device, ",") {
		one := options
		if one.Device = strings.TrimSpace(spec); normalize(spec) == everything {
			every = true
		} else if one.Device != "" {
			openers = append(openers, func() (*Device, error) { return openOne(ctx, all, noGPU, one) })
		}
	}
	named := len(openers)
	if every {
		openers = append(openers, func() (*Device, error) { return openCPU(noGPU), nil })
		for _, views := range physicalGPUs(all) {
			openers = append(openers, func() (*Device, error) { return openFirst(ctx, views, options) })
		}
	}
	if len(openers) == 0 {
		return nil, noSuchDevice(options.Device, all, noGPU)
	}
	opened, problems := make([]*Device, len(openers)), make([]error, len(openers))
	var opening sync.WaitGroup
	for i, opener := range openers {
		opening.Go(func() { opened[i], problems[i] = opener() })
	}
	opening.Wait()
	joined := join(all, slices.DeleteFunc(opened, func(d *Device) bool { return d == nil }))
	if err := cmp.Or(ctx.Err(), cmp.Or(problems[:named]...)); err != nil {
		if joined != nil {
			_ = joined.Close() // it cannot fail
		}
		return nil, err
	}
	if joined.info.ID == cpuID {
		joined.noGPU = cmp.Or(joined.noGPU, cmp.Or(problems...))
	}
	return joined, nil
}

// physicalGPUs groups the adapters that are one GPU seen through several back ends or drivers, as Windows offers each
// through Vulkan and DX12. Cards of one model are told apart by their order within a driver.
func physicalGPUs(all []adapter) (gpus [][]adapter) {
	for _, a := range all {
		at := slices.IndexFunc(gpus, func(views []adapter) bool {
			return views[0].VendorID == a.VendorID && views[0].DeviceID == a.DeviceID &&
				!slices.ContainsFunc(views, func(view adapter) bool { return view.Backend == a.Backend && view.Driver == a.Driver })
		})
		if at < 0 {
			at, gpus = len(gpus), append(gpus, nil)
		}
		gpus[at] = append(gpus[at], a)
	}
	return gpus
}

// memberOrder returns the IDs of all devices, in the order of Members.
func memberOrder(all []adapter) []string {
	var hardware, software []string
	for _, a := range all {
		if a.isSoftware() {
			software = append(software, a.id)
		} else {
			hardware = append(hardware, a.id)
		}
	}
	return slices.Concat(hardware, []string{cpuID}, software)
}

// join makes one device of any number, and closes those that are there twice.
func join(all []adapter, opened []*Device) *Device {
	order := memberOrder(all)
	slices.SortStableFunc(opened, func(a, b *Device) int { return slices.Index(order, a.info.ID) - slices.Index(order, b.info.ID) })
	var (
		members    []*Device
		insides    []*device.Device
		ids, names []string
	)
	for _, dev := range opened {
		if slices.Contains(ids, dev.info.ID) {
			_ = dev.Close() // it cannot fail
			continue
		}
		members, insides = append(members, dev), append(insides, opaque.Unwrap(dev))
		ids, names = append(ids, dev.info.ID), append(names, dev.info.Name)
	}
	if len(members) < 2 {
		return cmp.Or(members...)
	}
	info := members[0].info
	info.ID, info.Name = strings.Join(ids, ","), strings.Join(names, " + ")
	inside := &device.Device{GPU: insides[0].GPU, Software: insides[0].Software, Members: insides}
	return &Device{handle: opaque.Wrap(inside), info: info, members: members}
}
