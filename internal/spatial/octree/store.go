package octree

import (
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/host/spill"
)

const blockBytes = 8 << 20

// run is some consecutive records of the store.
type run struct{ first, count int }

// store is an array of records whose start is in memory, and whose end is in a file.
type store struct {
	stride, count int
	blockBytes    int
	blocks        [][]byte
	file          *spill.File
	// mayHold reports whether the blocks may grow to so many bytes.
	mayHold func(bytes int64) bool
}

func newStore(stride int) store {
	// Whatever makes the points needs room too.
	return store{stride: stride, blockBytes: blockBytes, mayHold: func(bytes int64) bool { return memory.Room(0, 2*bytes) >= 2*bytes }}
}

func (s *store) add(records []byte) (err error) {
	s.count += len(records) / s.stride
	for len(records) > 0 && s.file == nil {
		switch n := len(s.blocks); {
		case n > 0 && len(s.blocks[n-1]) < s.blockBytes:
			records = s.fill(&s.blocks[n-1], records)
		case !s.mayHold(int64(n+1) * int64(s.blockBytes)):
			if s.file, err = spill.Create(); err != nil {
				return err
			}
		case n == 0: // It grows as needed, since a cloud may be small.
			s.blocks = append(s.blocks, nil)
		default:
			s.blocks = append(s.blocks, memory.Large[byte](s.blockBytes)[:0])
		}
	}
	if len(records) > 0 {
		_, err = s.file.Append(records)
	}
	return err
}

// fill returns the bytes for which the block has no room.
func (s *store) fill(block *[]byte, records []byte) []byte {
	held := len(*block)
	taken := min(len(records), s.blockBytes-held)
	if held+taken > cap(*block) {
		*block = append(make([]byte, 0, min(s.blockBytes, 2*held+taken)), *block...)
	}
	*block = (*block)[:held+taken]
	parallel.Copy((*block)[held:], records[:taken])
	return records[taken:]
}

// read fills records with those of the runs. It may be called from many goroutines at once, and so may write.
func (s *store) read(records []byte, runs []run) error {
	return s.transfer(records, runs, func(own, stored []byte) int { return copy(own, stored) }, s.file.ReadAt)
}

func (s *store) write(records []byte, runs []run) error {
	return s.transfer(records, runs, func(own, stored []byte) int { return copy(stored, own) }, s.file.WriteAt)
}

func (s *store) transfer(records []byte, runs []run, inMemory func(own, stored []byte) int, inFile func([]byte, int64) (int, error)) error {
	resident := len(s.blocks) * s.blockBytes
	for _, r := range runs {
		own, at := records[:r.count*s.stride], r.first*s.stride
		records = records[len(own):]
		for len(own) > 0 && at < resident {
			moved := inMemory(own, s.blocks[at/s.blockBytes][at%s.blockBytes:])
			own, at = own[moved:], at+moved
		}
		if len(own) > 0 {
			if _, err := inFile(own, int64(at-resident)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *store) close() {
	s.file.Close()
	s.blocks, s.file = nil, nil
}

// cut takes the first so many records off a list of runs, and appends their runs to another.
func cut(from *[]run, count int, to []run) []run {
	for count > 0 {
		r := &(*from)[0]
		taken := min(count, r.count)
		if n := len(to); n > 0 && to[n-1].first+to[n-1].count == r.first {
			to[n-1].count += taken
		} else {
			to = append(to, run{r.first, taken})
		}
		if r.first, r.count, count = r.first+taken, r.count-taken, count-taken; r.count == 0 {
			*from = (*from)[1:]
		}
	}
	return to
}
