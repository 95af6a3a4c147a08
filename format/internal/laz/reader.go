package laz

import (
	"cmp"
	"io"
	"runtime"
	"sync"

	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/host/memory"
)

const (
	// A batch holds coreBytes for each core, up to mostBatchBytes, which is enough to be worth a transfer to a device.
	coreBytes, mostBatchBytes = 1 << 20, 8 << 20
	// stepBytes holds the usual chunk of 50,000 points whole. A larger one is decoded in several batches.
	stepBytes = 4 << 20
	// mostRunningChunks bounds memory on machines with very many cores.
	mostRunningChunks = 128
)

// batchStorage serves one batch after another, also of different files.
var batchStorage = sync.Pool{New: func() any { return new([]byte) }}

// batch is the records of some whole chunks, or a part of a large one. They may be used once decoding has ended.
type batch struct {
	decoders []*chunkDecoder
	failures []error
	decoding sync.WaitGroup
	rows     *[]byte
}

// Reader decodes chunks on all cores, ahead of its caller. Each goroutine decodes its part of one batch and ends,
// so a Reader that is dropped needs no closing.
type Reader struct {
	points        *Points
	waiting       []portion
	running       []*batch
	runningChunks int
	// unread is the end of the batch that Read is at, and release frees that.
	unread  []byte
	release func()
	err     error
}

// Records returns the records as an uncompressed file would hold them.
func (p *Points) Records() *Reader { return p.RecordsIn([]record.Span{{Rows: int(p.Count)}}) }

// RecordsIn is Records for some spans, which are in order. One that starts inside a chunk costs that chunk's earlier points too.
func (p *Points) RecordsIn(spans []record.Span) *Reader {
	r, first := &Reader{points: p}, 0
	for _, c := range p.chunks {
		end := first + c.points
		for ; len(spans) > 0 && spans[0].First < end; spans = spans[1:] {
			if own := (portion{c, max(0, spans[0].First-first), min(c.points, spans[0].End()-first)}); own.from < own.to {
				r.waiting = append(r.waiting, own)
			}
			if spans[0].End() > end {
				break
			}
		}
		first = end
	}
	return r
}

func (r *Reader) Read(rows []byte) (int, error) {
	unread, release, err := r.Batch()
	n := copy(rows, unread)
	if r.unread, r.release = unread[n:], release; err == nil && n == len(unread) {
		release()
	}
	return n, err
}

// Batch hands over the next records where they were decoded, without a copy. Its caller may release their memory.
func (r *Reader) Batch() (rows []byte, release func(), err error) {
	if len(r.unread) == 0 && r.err == nil {
		r.err = r.advance()
	}
	rows, r.unread = r.unread, nil
	return rows, r.release, r.err
}

func (r *Reader) advance() error {
	cores := runtime.GOMAXPROCS(0)
	for len(r.waiting) > 0 && (len(r.running) < 2 || r.runningChunks < min(3*cores, mostRunningChunks)) {
		decoders := r.takeChunks(min(cores*coreBytes, mostBatchBytes))
		r.running, r.runningChunks = append(r.running, launch(decoders)), r.runningChunks+len(decoders)
	}
	if len(r.running) == 0 {
		return io.EOF
	}
	first := r.running[0]
	first.decoding.Wait()
	if err := cmp.Or(first.failures...); err != nil {
		return err
	}
	if last := first.decoders[len(first.decoders)-1]; last.done < last.to {
		r.running[0], r.runningChunks = launch([]*chunkDecoder{last}), r.runningChunks+1
	} else {
		r.running[0], r.running = nil, r.running[1:]
	}
	rows := first.rows
	r.runningChunks -= len(first.decoders)
	r.unread, r.release = *rows, func() { batchStorage.Put(rows) }
	return nil
}

// takeChunks takes one, and as many more as fit into so many bytes. Only the last may need a further batch.
func (r *Reader) takeChunks(room int) (decoders []*chunkDecoder) {
	for len(r.waiting) > 0 && len(decoders) < mostRunningChunks {
		c := &chunkDecoder{Points: r.points, portion: r.waiting[0]}
		if room -= c.step() * c.RecordBytes; room < 0 && len(decoders) > 0 {
			break
		}
		if decoders, r.waiting = append(decoders, c), r.waiting[1:]; c.step() < c.to-c.from {
			break
		}
	}
	return decoders
}

// step returns the number of points that the chunk gives to its next batch.
func (c *chunkDecoder) step() int { return min(c.to-max(c.done, c.from), stepBytes/c.RecordBytes) }

func launch(decoders []*chunkDecoder) *batch {
	b := &batch{decoders: decoders, failures: make([]error, len(decoders)), rows: batchStorage.Get().(*[]byte)}
	size := 0
	for _, c := range decoders {
		size += c.step() * c.RecordBytes
	}
	if cap(*b.rows) < size {
		*b.rows = memory.Large[byte](size)
	}
	*b.rows = (*b.rows)[:size]
	rest := *b.rows
	for i, c := range decoders {
		own := rest[:c.step()*c.RecordBytes]
		rest = rest[len(own):]
		b.decoding.Go(func() { b.failures[i] = c.decode(own) })
	}
	return b
}
