package wgpu

import (
	"unsafe"

	"github.com/ebitengine/purego"
)

type (
	// Encoder records commands.
	Encoder uintptr
	// Pass records dispatches inside an Encoder.
	Pass uintptr
	// CommandBuffer is a finished recording, good for one submission.
	CommandBuffer uintptr
	// QuerySet holds timestamps.
	QuerySet uintptr
)

// NewEncoder starts a recording.
func (d *Device) NewEncoder() Encoder { return c.createEncoder(d.handle, 0) }

// Touch makes a lost device report its loss, which a poll does not.
func (d *Device) Touch() { c.encoderRelease(d.NewEncoder()) }

// Copy copies size bytes between two different buffers.
func (e Encoder) Copy(dst Buffer, dstOffset int64, src Buffer, srcOffset, size int64) {
	c.encoderCopy(e, src, uint64(srcOffset), dst, uint64(dstOffset), uint64(size))
}

// Clear zeroes the first size bytes of a buffer.
func (e Encoder) Clear(buffer Buffer, size int64) { c.encoderClear(e, buffer, 0, uint64(size)) }

// Resolve writes the first count timestamps of a set to a buffer.
func (e Encoder) Resolve(dst Buffer, set QuerySet, count int) {
	c.encoderResolve(e, set, 0, uint32(count), dst, 0)
}

// BeginPass starts a pass. If set is not 0, the pass's start and end times go to its entries first and first+1.
func (e Encoder) BeginPass(set QuerySet, first int) Pass {
	var descriptor computePassDescriptor
	if set != 0 {
		descriptor.timestampWrites = &computePassTimestampWrites{set, uint32(first), uint32(first + 1)}
	}
	return c.encoderBeginPass(e, &descriptor)
}

// Finish ends the recording and frees the encoder. Faulty commands are reported here.
func (e Encoder) Finish() CommandBuffer {
	defer c.encoderRelease(e)
	return c.encoderFinish(e, 0)
}

// Dispatch runs a row of workgroups, with the dynamic offsets of the pipeline's uniforms.
func (p Pass) Dispatch(pipeline Pipeline, group BindGroup, offsets []uint32, workgroups int) {
	purego.SyscallN(c.passSetPipeline, uintptr(p), pipeline.handle)
	purego.SyscallN(c.passSetBindGroup, uintptr(p), 0, uintptr(group), uintptr(len(offsets)), uintptr(unsafe.Pointer(&offsets[0])))
	purego.SyscallN(c.passDispatch, uintptr(p), uintptr(workgroups), 1, 1)
}

// End ends and frees the pass.
func (p Pass) End() {
	c.passEnd(p)
	c.passRelease(p)
}

// Release frees the recording, submitted or not.
func (b CommandBuffer) Release() { c.commandBufferRelease(b) }

// NewQuerySet creates room for count timestamps.
func (d *Device) NewQuerySet(count int) QuerySet {
	return c.createQuerySet(d.handle, &querySetDescriptor{Type: queryTimestamp, count: uint32(count)})
}

// Release frees the set.
func (s QuerySet) Release() { c.querySetRelease(s) }
