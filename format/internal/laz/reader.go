package laz

import (
	"io"
	"runtime"
)

const (
	// batchBytes holds the usual chunk of 50,000 points whole. A larger one is decoded in several batches.
	batchBytes = 4 << 20
	// mostBatches bounds memory on machines with very many cores.
	mostBatches = 64
)

// batch is some decoded records of one chunk. They may be used once done has delivered.
type batch struct {
	decoder *chunkDecoder
	rows    []byte
	done    chan error
}

// reader decodes the chunks ahead of its caller. Each goroutine decodes one batch and ends,
// so a reader that is dropped needs no closing.
type reader struct {
	points  *Points
	waiting []chunk
	running []batch
	// unread is the end of delivered, whose storage a later batch takes over.
	delivered, unread []byte
	err               error
}

// Records returns the records as an uncompressed file would hold them. Chunks are decoded on all cores.
func (p *Points) Records() io.Reader { return &reader{points: p, waiting: p.chunks} }

func (r *reader) Read(rows []byte) (int, error) {
	if len(r.unread) == 0 && r.err == nil {
		r.err = r.advance()
	}
	if r.err != nil {
		return 0, r.err
	}
	n := copy(rows, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *reader) advance() error {
	for len(r.waiting) > 0 && len(r.running) < min(2*runtime.GOMAXPROCS(0), mostBatches) {
		r.running = append(r.running, r.launch(&chunkDecoder{Points: r.points, chunk: r.waiting[0]}))
		r.waiting = r.waiting[1:]
	}
	if len(r.running) == 0 {
		return io.EOF
	}
	first := r.running[0]
	if err := <-first.done; err != nil {
		return err
	}
	if first.decoder.done < first.decoder.points {
		r.running[0] = r.launch(first.decoder)
	} else {
		r.running[0], r.running = batch{}, r.running[1:]
	}
	r.delivered, r.unread = first.rows, first.rows
	return nil
}

func (r *reader) launch(c *chunkDecoder) batch {
	size := min(c.points-c.done, batchBytes/c.RecordBytes) * c.RecordBytes
	rows := r.delivered
	if r.delivered = nil; cap(rows) < size {
		rows = make([]byte, size)
	}
	b := batch{c, rows[:size], make(chan error, 1)}
	go func() { b.done <- c.decode(b.rows) }()
	return b
}
