package output

import (
	"runtime"

	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// taskBytes is about how much one core makes at a time.
const taskBytes = 256 << 10

// AppendRows appends what appendRow gives for each of count rows, in order. It is called on all cores.
func (f *File) AppendRows(count int, appendRow func(block []byte, row int) []byte) error {
	if count == 0 {
		return nil
	}
	size := max(1, taskBytes/max(16, len(appendRow(nil, 0))))
	tasks := 2 * runtime.GOMAXPROCS(0)
	ready, spare := make([][]byte, tasks), make([][]byte, tasks)
	appendReady := func() error {
		for i, block := range ready {
			if err := f.Append(block); err != nil {
				return err
			}
			ready[i] = block[:0]
		}
		return nil
	}
	for first := 0; first < count; first += tasks * size {
		if err := parallel.Both(appendReady, func() error {
			return parallel.For(f.ctx, min(count-first, tasks*size), size, func(task, start, end int) {
				block := spare[task]
				for row := first + start; row < first+end; row++ {
					block = appendRow(block, row)
				}
				spare[task] = block
			})
		}); err != nil {
			return err
		}
		ready, spare = spare, ready
	}
	return appendReady()
}

// Lines returns a Plan's Append for a format that has some text for each record.
func Lines(stride int, appendLine func(text, record []byte) []byte) func(*File, []byte) error {
	return func(f *File, records []byte) error {
		return f.AppendRows(len(records)/stride, func(text []byte, row int) []byte { return appendLine(text, records[row*stride:][:stride]) })
	}
}
