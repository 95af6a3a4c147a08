package wgpu

import (
	"fmt"
	"strings"
	"unsafe"
)

// Device is an open adapter and its queue.
type Device struct {
	Limits        Limits
	handle, queue uintptr
	receivers     [2]uintptr
}

// Fault is an error that the runtime reported.
type Fault struct {
	Message           string
	Lost, OutOfMemory bool
}

// Open opens the adapter with the given features, and with its own limits or WebGPU's default ones.
// Every error of a later call goes to report, before that call returns; without a receiver it would abort.
func (a *Adapter) Open(features []Feature, defaultLimits bool, report func(Fault)) (*Device, error) {
	d := &Device{receivers: [2]uintptr{
		register(func(_, _ uintptr, message string) { report(Fault{Message: message, Lost: true}) }),
		register(func(_, kind uintptr, message string) {
			// The runtime files both of these under "validation". What it quotes of a shader says nothing of the device.
			own, _, _ := strings.Cut(message, "┌─")
			report(Fault{
				Message:     message,
				Lost:        strings.Contains(own, "device is lost"),
				OutOfMemory: uint32(kind) == errorOutOfMemory || strings.Contains(own, "Not enough memory"),
			})
		}),
	}}
	descriptor := deviceDescriptor{
		requiredFeatureCount:        uintptr(len(features)),
		requiredFeatures:            unsafe.SliceData(features),
		deviceLostCallbackInfo:      callbackInfo(twoWordCallback, d.receivers[0]),
		uncapturedErrorCallbackInfo: uncapturedErrorCallbackInfo{callback: twoWordCallback, userdata1: d.receivers[1]},
	}
	if !defaultLimits {
		descriptor.requiredLimits = new(limits)
		c.adapterGetLimits(a.handle, descriptor.requiredLimits)
	}
	var refusal string
	request := register(func(status, handle uintptr, message string) {
		if refusal = message; uint32(status) == statusSuccess {
			d.handle = handle
		}
	})
	defer receivers.Delete(request)
	c.adapterRequestDevice(a.handle, &descriptor, callbackInfo(twoWordCallback, request)) // answers before it returns
	if d.handle == 0 {
		d.forget()
		return nil, fmt.Errorf("the driver refused to open it: %s", strings.Join(strings.Fields(refusal), " "))
	}
	d.queue = c.deviceGetQueue(d.handle)
	var granted limits
	c.deviceGetLimits(d.handle, &granted)
	d.Limits = granted.forCompute()
	return d, nil
}

func (d *Device) forget() {
	for _, id := range d.receivers {
		receivers.Delete(id)
	}
}

// Poll runs the callbacks of finished work and reports whether all work is done.
func (d *Device) Poll() (idle bool) {
	return uint8(call(c.devicePoll, d.handle, 0, 0)) != 0 // only the low byte is set
}

// Wait blocks until a submission, or with 0 every submission, is done, and runs its callbacks.
func (d *Device) Wait(submission uint64) {
	if submission == 0 {
		call(c.devicePoll, d.handle, 1, 0)
		return
	}
	call(c.devicePoll, d.handle, 1, uintptr(unsafe.Pointer(&submission)))
}

// Submit queues finished commands and returns their submission index.
func (d *Device) Submit(commands CommandBuffer) uint64 {
	return uint64(call(c.queueSubmit, d.queue, 1, uintptr(unsafe.Pointer(&commands))))
}

// Write copies data to a buffer, ahead of the next submission.
func (d *Device) Write(buffer Buffer, offset int64, data []byte) {
	call(c.queueWriteBuffer, d.queue, uintptr(buffer), uintptr(offset), uintptr(unsafe.Pointer(&data[0])), uintptr(len(data)))
}

// TimestampPeriod returns the nanoseconds in one tick of a timestamp.
func (d *Device) TimestampPeriod() float64 { return float64(c.queueTimestampPeriod(d.queue)) }

// Destroy loses the device, as a driver's reset would. It must still be released.
func (d *Device) Destroy() { c.deviceDestroy(d.handle) }

// Release frees the device.
func (d *Device) Release() {
	c.queueRelease(d.queue)
	c.deviceRelease(d.handle)
	d.forget()
}
