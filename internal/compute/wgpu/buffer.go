package wgpu

import "unsafe"

// Buffer is a block of memory on a device.
type Buffer uintptr

// NewBuffer creates a buffer. After a fault the handle is good only for Release.
func (d *Device) NewBuffer(usage BufferUsage, size int64) Buffer {
	return c.createBuffer(d.handle, &bufferDescriptor{usage: usage, size: uint64(size)})
}

// Map asks for size bytes to be mapped, from an offset that is a multiple of 8. A later Poll or Wait calls done.
func (b Buffer) Map(mode MapMode, offset, size int64, done func(ok bool, message string)) {
	var id uintptr
	id = register(func(status, _ uintptr, message string) {
		receivers.Delete(id)
		done(uint32(status) == statusSuccess, message)
	})
	c.bufferMapAsync(b, mode, uintptr(offset), uintptr(size), callbackInfo(oneWordCallback, id))
}

// Mapped returns the bytes of a successful Map. They are valid until Unmap.
func (b Buffer) Mapped(offset, size int64) []byte {
	return unsafe.Slice(c.bufferMappedRange(b, uintptr(offset), uintptr(size)), size)
}

// Unmap gives the buffer back to the device.
func (b Buffer) Unmap() { call(c.bufferUnmap, uintptr(b)) }

// Release frees the buffer once no submitted work or bind group uses it.
func (b Buffer) Release() { c.bufferRelease(b) }
