package gpu

import (
	"fmt"
	"math/bits"
	"unsafe"

	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/wgpu"
)

const (
	// inlineBytes is the most that travels with a submission's uniforms instead of through staging.
	inlineBytes  = 4 << 10
	stagingBytes = 16 << 20
	// tripBytes take about as long to cross the bus as a round trip of their own would.
	tripBytes = 4 << 20
	// pieceBytes is what one core moves at a time.
	pieceBytes = 64 << 10
	// lineBytes is the most that a driver writes back from the host's cache in one piece.
	lineBytes = 256
)

// Word lists the element types that can be moved between host and device.
type Word interface {
	~int32 | ~uint32 | ~float32 | ~int64 | ~uint64 | ~float64
}

// ring is a pair of staging blocks: the host fills or drains one while the device copies the other.
// A block is mapped only inside withMapped, so no submission can name a mapped one.
type ring struct {
	usage wgpu.BufferUsage
	slots [2]slot
	next  int
}

type slot struct {
	*block
	submission uint64 // the last that used it, or 0 for any
}

// chunkBytes is the size of one staged copy. The four slots take at most an eighth of the budget.
func (d *Device) chunkBytes() int64 {
	return max(inlineBytes, min(stagingBytes, int64(1)<<bits.Len64(uint64(d.Budget()))>>6))
}

// chunkFor is chunkBytes for a plain copy of so many bytes, which is cut so that the host and the bus work at once.
func (d *Device) chunkFor(size int64) int64 {
	return min(d.chunkBytes(), max(tripBytes, int64(1)<<bits.Len64(uint64(size))>>3))
}

// take returns the ring's next slot, grown to hold size bytes, or fails the job and returns nil.
func (r *ring) take(j *Job, size int64) *slot {
	s := &r.slots[r.next]
	r.next ^= 1
	if s.block != nil && s.size < size {
		j.device.releaseBlock(s.block)
		*s = slot{}
	}
	if s.block == nil {
		s.block = j.newBlock(r.usage, max(inlineBytes, int64(1)<<bits.Len64(uint64(size-1))))
	}
	if j.err != nil {
		return nil
	}
	return s
}

// withMapped lends size bytes of a slot to use, once the device has finished with them.
func (j *Job) withMapped(s *slot, mode wgpu.MapMode, offset, size int64, use func([]byte)) {
	if j.err != nil {
		return
	}
	d := j.device
	var answered, mapped bool
	var refusal string
	j.reach(Mapping)
	buffer, skipped := s.native, offset%8
	buffer.Map(mode, offset-skipped, skipped+size, func(ok bool, message string) { answered, mapped, refusal = true, ok, message })
	j.wait(s.submission, func() bool { // only the callback says that the map is done; a poll's return does not
		d.native.Poll()
		return answered
	})
	if d.waiter.behind {
		d.waiter.unmap = func() {
			if mapped || !answered {
				buffer.Unmap()
			}
		}
		return
	}
	if !mapped { // asking for the range would abort
		j.fail(fmt.Errorf("GPU runtime: mapping a buffer: %s", refusal))
		return
	}
	defer buffer.Unmap()
	d.native.Touch() // so would asking a device that was lost during the wait
	if j.fail(d.takeFault()); j.err == nil {
		use(buffer.Mapped(offset-skipped, skipped+size)[skipped:])
	}
}

// Upload returns a new buffer that holds the slices, one after another.
func Upload[T Word](j *Job, data ...[]T) *Buffer {
	var bytes joined
	for _, slice := range data {
		bytes = append(bytes, reinterpret[byte](slice))
	}
	b := j.Alloc(bytes.size())
	j.WriteBytes(b, 0, bytes...)
	return b
}

// joined is several slices that count as one.
type joined [][]byte

func (all joined) size() (size int) {
	for _, slice := range all {
		size += len(slice)
	}
	return size
}

// fill copies the bytes from offset on to dst.
func (all joined) fill(dst []byte, offset int) {
	for _, slice := range all {
		dst, offset = dst[parallel.Stream(dst, slice[min(offset, len(slice)):]):], max(0, offset-len(slice))
	}
}

// spread has the cores share the pieces of a transfer.
func (d *Device) spread(pieces int, move func(piece int)) {
	if d.software { // it needs the cores that a burst would keep
		parallel.Do(pieces, move)
	} else {
		parallel.Burst(pieces, move)
	}
}

// WriteBytes is Write for slices in memory, one after another.
func (j *Job) WriteBytes(dst *Buffer, offset int, slices ...[]byte) {
	data := joined(slices)
	j.write(dst, offset, data.size(), j.device.chunkFor(int64(data.size())), func(at int, staged []byte) error {
		j.device.spread(parallel.Blocks(len(staged), pieceBytes), func(i int) {
			data.fill(staged[i*pieceBytes:min(len(staged), (i+1)*pieceBytes)], at+i*pieceBytes)
		})
		return nil
	})
}

// Write sets size bytes of dst from offset on, which is a whole number of words, and zeros the rest of the last word.
// Fill is lent the mapped memory of each chunk in turn, with its place among those bytes.
func (j *Job) Write(dst *Buffer, offset, size int, fill func(at int, staged []byte) error) {
	j.write(dst, offset, size, j.device.chunkBytes(), fill)
}

func (j *Job) write(dst *Buffer, offset, size int, chunk int64, fill func(at int, staged []byte) error) {
	d := j.device
	j.fetched = fetched{}
	inPlace := size > inlineBytes && j.writesInPlace(dst, int64(offset), roundUp(int64(size), 4))
	// A write in place would overtake recorded work, and the time of a staged one would be charged to earlier kernels.
	if inPlace || (size > inlineBytes && j.pace.total > 0) {
		j.fail(j.Flush())
	}
	for p := range j.parts(dst, int64(offset), roundUp(int64(size), 4), chunk) {
		stage := func(staged []byte) {
			used := min(len(staged), size-int(p.at))
			clear(staged[used:])
			j.fail(fill(int(p.at), staged[:used]))
		}
		copyIn := command{kind: copyCommand, dst: p.block.native, dstOffset: p.offset, size: p.size}
		if size <= inlineBytes {
			data := make([]byte, p.size)
			stage(data)
			copyIn.src, copyIn.srcOffset = d.arena.native, int64(j.stash(data))
			j.record(copyIn)
		} else if inPlace {
			j.fail(j.ctx.Err())
			j.withMapped(&slot{block: p.block}, wgpu.MapWrite, p.offset, p.size, stage)
		} else if j.upload(copyIn, stage); size > tripBytes/2 { // a smaller one goes with the work that follows it
			j.submitUpload()
		}
	}
}

// upload fills a staging block, and records the copy from it.
func (j *Job) upload(copyIn command, stage func([]byte)) {
	j.submitUpload()
	if s := j.device.upload.take(j, copyIn.size); s != nil {
		j.withMapped(s, wgpu.MapWrite, 0, copyIn.size, stage)
		copyIn.src, s.submission, j.staged = s.native, 0, s
		j.record(copyIn)
	}
}

// submitUpload sees that no recorded work names a staging block.
func (j *Job) submitUpload() {
	if s := j.staged; s != nil {
		s.submission = j.submit()
	}
}

// writesInPlace reports whether a range can do without staging. It must not share a line with other data, of which the
// host's cache may hold an older state.
func (j *Job) writesInPlace(dst *Buffer, offset, size int64) bool {
	return j.device.traits.Maps&wgpu.UsageMapWrite != 0 && j.usable(dst) &&
		offset%lineBytes == 0 && (size%lineBytes == 0 || offset+size == dst.size)
}

func reinterpret[To, From any](data []From) []To {
	var from From
	var to To
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data))*unsafe.Sizeof(from)/unsafe.Sizeof(to))
}
