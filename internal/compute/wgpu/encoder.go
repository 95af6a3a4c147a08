package wgpu

import "unsafe"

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
func (d *Device) NewEncoder() Encoder { return Encoder(call(c.createEncoder, d.handle, 0)) }

// Touch makes a lost device report its loss, which a poll does not.
func (d *Device) Touch() { call(c.encoderRelease, uintptr(d.NewEncoder())) }

// Copy copies size bytes between two different buffers.
func (e Encoder) Copy(dst Buffer, dstOffset int64, src Buffer, srcOffset, size int64) {
	call(c.encoderCopy, uintptr(e), uintptr(src), uintptr(srcOffset), uintptr(dst), uintptr(dstOffset), uintptr(size))
}

// Clear zeroes the first size bytes of a buffer.
func (e Encoder) Clear(buffer Buffer, size int64) {
	call(c.encoderClear, uintptr(e), uintptr(buffer), 0, uintptr(size))
}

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
	return Pass(call(c.encoderBeginPass, uintptr(e), uintptr(unsafe.Pointer(&descriptor))))
}

// Finish ends the recording and frees the encoder. Faulty commands are reported here.
func (e Encoder) Finish() CommandBuffer {
	defer call(c.encoderRelease, uintptr(e))
	return CommandBuffer(call(c.encoderFinish, uintptr(e), 0))
}

// Dispatch runs a row of workgroups, with the dynamic offsets of the pipeline's uniforms.
func (p Pass) Dispatch(pipeline Pipeline, group BindGroup, offsets []uint32, workgroups int) {
	call(c.passSetPipeline, uintptr(p), pipeline.handle)
	call(c.passSetBindGroup, uintptr(p), 0, uintptr(group), uintptr(len(offsets)), uintptr(unsafe.Pointer(&offsets[0])))
	call(c.passDispatch, uintptr(p), uintptr(workgroups), 1, 1)
}

// End ends and frees the pass.
func (p Pass) End() {
	call(c.passEnd, uintptr(p))
	call(c.passRelease, uintptr(p))
}

// Release frees the recording. The runtime keeps one that was never submitted, so none is made in advance.
func (b CommandBuffer) Release() { call(c.commandBufferRelease, uintptr(b)) }

// NewQuerySet creates room for count timestamps.
func (d *Device) NewQuerySet(count int) QuerySet {
	return c.createQuerySet(d.handle, &querySetDescriptor{Type: queryTimestamp, count: uint32(count)})
}

// Release frees the set.
func (s QuerySet) Release() { c.querySetRelease(s) }
