package table

import (
	"io"
	"os"
	"slices"

	"github.com/voxcast/voxcast/internal/host/scratch"
)

const (
	spoolMemoryBytes = 32 << 20
	spoolBatchBytes  = 8 << 20
	spoolFileBytes   = 8 << 30
)

// spool keeps bytes until they have been read once: the first in memory, and the rest in a temporary file.
type spool struct {
	memory         [][]byte
	file           *os.File
	size, fileRead int64
	failed         bool
}

// add keeps content, or else gives up all that the spool holds.
func (s *spool) add(content []byte) {
	s.size += int64(len(content))
	switch {
	case s.failed:
	case s.size <= spoolMemoryBytes:
		s.memory = append(s.memory, slices.Clone(content))
	case s.size > spoolFileBytes || s.write(content) != nil:
		s.discard()
	}
}

func (s *spool) write(content []byte) (err error) {
	if s.file == nil {
		if s.file, err = scratch.NewFile(os.TempDir(), "rows"); err != nil {
			return err
		}
	}
	_, err = s.file.Write(content)
	return err
}

func (s *spool) Read(content []byte) (int, error) {
	if len(s.memory) > 0 {
		n := copy(content, s.memory[0])
		if s.memory[0] = s.memory[0][n:]; len(s.memory[0]) == 0 {
			s.memory[0], s.memory = nil, s.memory[1:]
		}
		s.size -= int64(n)
		return n, nil
	}
	if s.size == 0 {
		return 0, io.EOF
	}
	n, err := s.file.ReadAt(content[:min(int64(len(content)), s.size)], s.fileRead)
	s.fileRead += int64(n)
	if s.size -= int64(n); s.size == 0 {
		s.discard()
	}
	return n, err
}

// before returns a pass that takes the spool's rows, of stride bytes each, and then those of rest.
func (s *spool) before(rest Pass, stride int) *Pass {
	fill := func(rows []byte) error {
		kept := min(int64(len(rows)), s.size)
		if err := FillFrom(s)(rows[:kept]); err != nil {
			return err
		}
		return rest.Parts[0](rows[kept:])
	}
	batch := func() ([]byte, func(), error) {
		if s.size == 0 {
			return rest.Batch()
		}
		rows := borrow(int(min(s.size, int64(spoolBatchBytes/stride*stride))))
		return *rows, func() { blockStorage.Put(rows) }, fill(*rows)
	}
	return &Pass{Parts: []Fill{fill}, Batch: batch, Finish: rest.Finish}
}

func (s *spool) discard() {
	if s.file != nil {
		_ = s.file.Close() // Its content is no longer wanted.
	}
	*s = spool{failed: true}
}
