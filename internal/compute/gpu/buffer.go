package gpu

import (
	"errors"
	"fmt"
	"iter"
	"math/bits"
	"sync"
)

// largestElement is the size of vec4u. Bindings and segments are multiples of it.
const largestElement = 16

// Buffer is storage of any size on one device. Past the size of a binding it consists of several segments.
// Its contents start out undefined.
type Buffer struct {
	device   *Device
	serial   int
	size     int64
	segments []*block // nil once freed
}

// Alloc returns a buffer of size bytes, which may be 0. It is freed when the job ends, unless the job keeps it.
func (j *Job) Alloc(size int) *Buffer {
	d := j.device
	d.pool.lent++
	b := &Buffer{device: d, serial: d.pool.lent, size: roundUp(int64(size), 4)}
	if size < 0 || b.size > d.Budget() {
		j.fail(d.pool.refusal(b.size))
	}
	for size := range d.segmentSizes(b.size) {
		if j.err != nil {
			break
		}
		if rounded := int64(1) << bits.Len64(uint64(size-1)); j.roundSizes && rounded <= d.Limits.BindingBytes {
			size = rounded
		}
		if segment := j.takeBlock(size, d.span(b.size)); segment != nil {
			b.segments = append(b.segments, segment)
		}
	}
	j.owned[b] = false
	return b
}

// FitsOneBinding reports whether a buffer of so many bytes would be a single segment.
func (j *Job) FitsOneBinding(size int) bool { return int64(size) <= j.device.Limits.BindingBytes }

// span returns the most bytes in one block of a buffer. All but its last have just that many.
func (d *Device) span(size int64) int64 {
	if size > d.Limits.BindingBytes {
		return d.segmentBytes()
	}
	return d.Limits.BindingBytes
}

// segmentSizes yields the size of each block of a buffer. There is at least one.
func (d *Device) segmentSizes(size int64) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		span := d.span(size)
		for start := int64(0); start < size || start == 0; start += span {
			if !yield(min(sizeClass(size-start), span)) {
				return
			}
		}
	}
}

// Footprint returns how much of the budget buffers of these sizes may take.
func (d *Device) Footprint(sizes ...int) (total int64) {
	for _, size := range sizes {
		for segment := range d.segmentSizes(int64(size)) {
			total += segment
		}
	}
	return total + slackWithin(total+total/8) // that of a budget which just holds them
}

// RoundSizes makes the job's buffers take a power of two of bytes, so that jobs of many sizes find them in the pool.
func (j *Job) RoundSizes() { j.roundSizes = true }

// Zeros is Alloc for a buffer that starts as zeros.
func (j *Job) Zeros(size int) *Buffer {
	b := j.Alloc(size)
	for part := range j.parts(b, 0, b.size, b.size) {
		j.record(command{kind: clearCommand, dst: part.block.native, size: part.size})
	}
	return b
}

// Keep lets buffers outlive the job, provided that it succeeds. Their owner must then Free them.
func (j *Job) Keep(buffers ...*Buffer) {
	for _, b := range buffers {
		if _, ours := j.owned[b]; ours {
			j.owned[b] = true
		}
	}
}

// Free returns buffers of this job to the pool early. Work already recorded still sees their contents, because
// whatever reuses them runs later.
func (j *Job) Free(buffers ...*Buffer) {
	for _, b := range buffers {
		if _, ours := j.owned[b]; ours {
			delete(j.owned, b)
			b.recycle()
		}
	}
}

// freeList holds the kept buffers that were freed since the last job began.
type freeList struct {
	sync.Mutex
	buffers []*Buffer
}

func (f *freeList) recycle() {
	f.Lock()
	defer f.Unlock()
	for _, b := range f.buffers {
		b.recycle()
	}
	f.buffers = nil
}

// Free gives a kept buffer back to the pool from the next job on, and does not wait for the running one.
// A nil or freed buffer is left alone.
func (b *Buffer) Free() {
	if b == nil {
		return
	}
	freed := &b.device.freed
	freed.Lock()
	defer freed.Unlock()
	freed.buffers = append(freed.buffers, b)
	b.device.pool.restartIdleTime()
}

func (b *Buffer) recycle() {
	for _, segment := range b.segments {
		b.device.pool.put(segment)
	}
	b.segments = nil
}

// usable fails the job unless it may touch b.
func (j *Job) usable(b *Buffer) bool {
	switch {
	case b == nil:
		j.fail(errors.New("a buffer is missing"))
	case b.device != j.device:
		j.fail(errors.New("the data is on another device"))
	case b.segments == nil:
		j.fail(fmt.Errorf("the data is %w", ErrClosed))
	}
	return j.err == nil
}

// part is a range of a buffer that lies within one segment.
type part struct {
	block        *block
	offset, size int64
	at           int64 // from the start of the whole range
}

// parts cuts a range of b into non-empty parts of at most limit bytes. It stops when the job fails.
func (j *Job) parts(b *Buffer, offset, size, limit int64) iter.Seq[part] {
	return func(yield func(part) bool) {
		if !j.usable(b) {
			return
		}
		if offset < 0 || offset+size > b.size || (offset|size)%4 != 0 {
			j.fail(fmt.Errorf("bytes %d to %d are not whole words inside a buffer of %d", offset, offset+size, b.size))
		}
		span := b.segments[0].size
		for at := int64(0); at < size && j.err == nil; {
			p := part{block: b.segments[(offset+at)/span], offset: (offset + at) % span, at: at}
			p.size = min(size-at, span-p.offset, limit)
			if !yield(p) {
				return
			}
			at += p.size
		}
	}
}

func roundUp(n, unit int64) int64 { return (n + unit - 1) / unit * unit }

// Copy records a copy of the first size bytes of src to dst, at offset. They must be different buffers.
func (j *Job) Copy(dst *Buffer, offset int, src *Buffer, size int) {
	for from := range j.parts(src, 0, int64(size), int64(size)) {
		for to := range j.parts(dst, int64(offset)+from.at, from.size, from.size) {
			j.record(command{
				kind: copyCommand, size: to.size,
				dst: to.block.native, dstOffset: to.offset, src: from.block.native, srcOffset: from.offset + to.at,
			})
		}
	}
}
