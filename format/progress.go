package format

import (
	"context"
	"io"
	"slices"
	"sync"
	"sync/atomic"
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
