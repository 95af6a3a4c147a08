package gpu

import (
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/wgpu"
)

// Readback is a range of a buffer, and where it goes on the host.
type Readback struct {
	src          *Buffer
	offset, size int64
	// use is handed the range in chunks, perhaps several at once.
	use func(at int64, chunk []byte)
}

// Into fills dst from the start of src.
func Into[T Word](dst []T, src *Buffer) Readback { return BytesInto(reinterpret[byte](dst), src) }

// BytesInto is Into for any number of bytes.
func BytesInto(dst []byte, src *Buffer) Readback {
	return Readback{src, 0, roundUp(int64(len(dst)), 4), func(at int64, chunk []byte) {
		parallel.Copy(dst[at:], chunk[:min(len(chunk), len(dst)-int(at))])
	}}
}

// WidenedInto fills dst from the uint32 values at the start of src.
func WidenedInto(dst []int64, src *Buffer) Readback {
	return Readback{src, 0, 4 * int64(len(dst)), func(at int64, chunk []byte) { parallel.Widen(dst[at/4:], reinterpret[uint32](chunk)) }}
}

// From moves the start of the range to a later 32-bit word.
func (r Readback) From(word int) Readback {
	r.offset = 4 * int64(word)
	return r
}

// Download fills dst from the start of src.
func Download[T Word](j *Job, dst []T, src *Buffer) error { return j.Read(Into(dst, src)) }

// ReadWords returns count uint32 values of src, from index first on. After an error they are zeros.
func (j *Job) ReadWords(src *Buffer, first, count int) ([]uint32, error) {
	words := make([]uint32, count)
	return words, j.Read(Into(words, src).From(first))
}

// parallelBytes is the size of load from which it pays to hand its parts over side by side.
const parallelBytes = 256 << 10

// load is the parts that travel together in one staging block.
type load struct {
	parts []part
	uses  []func(at int64, chunk []byte)
	size  int64
}

// Read runs the recorded work and waits for it and for the readbacks. Small ones share a round trip.
func (j *Job) Read(readbacks ...Readback) error {
	if j.device.traits.Maps&wgpu.UsageMapRead != 0 {
		return j.readInPlace(readbacks)
	}
	limit, drain := j.device.chunkBytes(), func() {}
	var next load
	send := func() {
		previous := drain
		drain, next = j.startLoad(next), load{}
		previous()
	}
	for _, r := range readbacks {
		for p := range j.parts(r.src, r.offset, r.size, limit) {
			if next.size+p.size > limit {
				send()
			}
			next = load{append(next.parts, p), append(next.uses, r.use), next.size + p.size}
		}
	}
	send()
	drain()
	j.checkSerials()
	return j.err
}

func (j *Job) readInPlace(readbacks []Readback) error {
	j.fail(j.Flush())
	for _, r := range readbacks {
		for p := range j.parts(r.src, r.offset, r.size, stagingBytes) {
			j.profile.addReadBack(p.size)
			j.fail(j.ctx.Err())
			j.withMapped(&slot{block: p.block}, wgpu.MapRead, p.offset, p.size, func(chunk []byte) { r.use(p.at, chunk) })
		}
	}
	return j.err
}

// startLoad starts a load's copy to staging, and returns what waits for it and hands it over.
func (j *Job) startLoad(l load) (drain func()) {
	if l.size == 0 || j.err != nil {
		return func() {}
	}
	s := j.device.download.take(j, l.size)
	if s == nil {
		return func() {}
	}
	j.profile.addReadBack(l.size)
	starts := make([]int64, len(l.parts)+1)
	for i, p := range l.parts {
		j.record(command{kind: copyCommand, dst: s.native, dstOffset: starts[i], src: p.block.native, srcOffset: p.offset, size: p.size})
		starts[i+1] = starts[i] + p.size
	}
	s.submission = j.submit()
	return func() {
		j.withMapped(s, wgpu.MapRead, 0, l.size, func(staged []byte) {
			handOver := func(i int) { l.uses[i](l.parts[i].at, staged[starts[i]:][:l.parts[i].size]) }
			if l.size >= parallelBytes {
				parallel.Do(len(l.parts), handOver)
				return
			}
			for i := range l.parts {
				handOver(i)
			}
		})
	}
}
