package format

import (
	"context"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/voxcast/voxcast/internal/compute/record"
)

// progressStep bytes lie between two reports from Open, so reading only a header gives none.
const progressStep = 4 << 20

// progress passes reports to the user's function, one at a time.
type progress struct {
	mutex sync.Mutex
	show  func(done, total int64)
}

func (p *progress) report(done, total int64) {
	if p.show != nil {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.show(done, total)
	}
}

// within returns a run's records, whose reading is reported, since one run may be a whole file.
// So many of the total points come before it.
func (p *progress) within(run record.Run, before, total int64) io.ReaderAt {
	if p.show == nil {
		return run.Records
	}
	var bytes int64
	return watchedReader{run.Records, func(n int) {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		// The run's end is reported once its user has let go of it.
		if bytes += int64(n); bytes/int64(run.Layout.Stride) < int64(run.Rows) {
			p.show(before+bytes/int64(run.Layout.Stride), total)
		}
	}}
}

type watchedReader struct {
	io.ReaderAt
	onRead func(bytes int)
}

func (r watchedReader) ReadAt(to []byte, offset int64) (int, error) {
	n, err := r.ReaderAt.ReadAt(to, offset)
	r.onRead(n)
	return n, err
}

// meter reports the bytes that Open reads, for formats that have to be counted or parsed whole. It fails their
// reads once ctx has ended.
type meter struct {
	ctx      context.Context
	content  *io.SectionReader
	progress *progress
	read     atomic.Int64
	stopped  atomic.Bool
}

func (m *meter) ReadAt(to []byte, offset int64) (int, error) {
	done := 0
	for step := range slices.Chunk(to, progressStep) {
		n, err := m.readStep(step, offset+int64(done))
		if done += n; err != nil {
			return done, err
		}
	}
	return done, nil
}

func (m *meter) readStep(to []byte, offset int64) (int, error) {
	n, err := m.content.ReadAt(to, offset)
	if !m.stopped.Load() {
		if err := m.ctx.Err(); err != nil {
			return 0, err
		}
		read := m.read.Add(int64(n))
		if read/progressStep > (read-int64(n))/progressStep && read < m.content.Size() {
			m.progress.report(read, m.content.Size())
		}
	}
	return n, err
}

// stop ends the stage, if one was reported.
func (m *meter) stop() {
	m.stopped.Store(true)
	if m.read.Load() >= progressStep {
		m.progress.report(m.content.Size(), m.content.Size())
	}
}
