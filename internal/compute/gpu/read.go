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
		parallel.Stream(dst[at:], chunk)
	}}
}

// WidenedInto fills dst from the uint32 values at the start of src.
func WidenedInto(dst []int64, src *Buffer) Readback {
	return Readback{src, 0, 4 * int64(len(dst)), func(at int64, chunk []byte) {
		parallel.StreamWidened(dst[at/4:], reinterpret[uint32](chunk))
	}}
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

// load is the parts that travel together in one staging block, one after another.
type load struct {
	parts []loadedPart
	size  int64
}

type loadedPart struct {
	part
	start int64 // in the load
	use   func(at int64, chunk []byte)
}

func (l *load) add(p part, use func(at int64, chunk []byte)) {
	l.parts, l.size = append(l.parts, loadedPart{p, l.size, use}), l.size+p.size
}

// handOver gives each part its bytes.
func (d *Device) handOver(parts []loadedPart, staged []byte) {
	d.spread(parallel.Blocks(len(staged), pieceBytes), func(i int) {
		first, end := int64(i)*pieceBytes, int64(i+1)*pieceBytes
		for _, p := range parts {
			if from, to := max(first, p.start), min(end, p.start+p.size); from < to {
				p.use(p.at+from-p.start, staged[from:to])
			}
		}
	})
}

// Read runs the recorded work and waits for it and for the readbacks. Small ones share a round trip.
func (j *Job) Read(readbacks ...Readback) error {
	if j.device.traits.Maps&wgpu.UsageMapRead != 0 {
		return j.readInPlace(readbacks)
	}
	if j.readFetched(readbacks) {
		return j.err
	}
	var size int64
	for _, r := range readbacks {
		size += r.size
	}
	limit, drain := j.device.chunkFor(size), func() {}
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
			next.add(p, r.use)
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
			j.withMapped(&slot{block: p.block}, wgpu.MapRead, p.offset, p.size, func(chunk []byte) {
				j.device.handOver([]loadedPart{{p, 0, r.use}}, chunk)
			})
		}
	}
	return j.err
}

// startLoad starts a load's copy to staging, and returns what waits for it and hands it over.
func (j *Job) startLoad(l load) (drain func()) {
	if l.size == 0 || j.err != nil {
		return func() {}
	}
	wanted := l
	j.addAhead(&l)
	s := j.device.download.take(j, l.size)
	if s == nil {
		return func() {}
	}
	j.profile.addReadBack(l.size)
	for _, p := range l.parts {
		j.record(command{kind: copyCommand, dst: s.native, dstOffset: p.start, src: p.block.native, srcOffset: p.offset, size: p.size})
	}
	s.submission = j.submit()
	j.fetched = fetched{s, l.parts[len(wanted.parts):]}
	return func() { j.drain(s, wanted) }
}

func (j *Job) drain(s *slot, l load) {
	j.withMapped(s, wgpu.MapRead, 0, l.size, func(staged []byte) { j.device.handOver(l.parts, staged) })
}
