package atomicfile

import (
	"os"
	"sync"
	"sync/atomic"
)

// writebackBytes are written between two requests that the disk get on with them.
const writebackBytes = 16 << 20

// File is a file that does not have its name yet.
type File struct {
	draft   *draft
	written atomic.Int64
	// writingBack is set while a goroutine of background hands the content to the disk.
	writingBack atomic.Bool
	background  sync.WaitGroup
	scratch     *os.File
}

// fill lends the draft to a function.
func (d *draft) fill(fill func(*File) error) error {
	f := &File{draft: d}
	defer f.removeScratch()
	defer f.background.Wait()
	return fill(f)
}

// WriteAt may be called from many goroutines at once. What is never written reads as zeros.
// The disk starts on the content at once, so that little is left to wait for at the end.
func (f *File) WriteAt(data []byte, offset int64) (int, error) {
	n, err := f.draft.WriteAt(data, offset)
	total := f.written.Add(int64(n))
	if f.draft.syncs && total/writebackBytes > (total-int64(n))/writebackBytes && !f.writingBack.Swap(true) {
		f.background.Go(func() {
			startWriteback(f.draft.File)
			f.writingBack.Store(false)
		})
	}
	return n, err
}

// Scratch returns the one private file that lies beside this one while it is filled.
func (f *File) Scratch() (_ *os.File, err error) {
	if f.scratch == nil {
		if f.scratch, err = create(f.draft.Name()+"-scratch", 0o600); err == nil {
			_ = os.Remove(f.scratch.Name()) // So that nothing stays if the program is killed. Windows refuses.
		}
	}
	return f.scratch, err
}

func (f *File) removeScratch() {
	if f.scratch != nil {
		_ = f.scratch.Close() // Its content is no longer wanted.
		_ = os.Remove(f.scratch.Name())
		drafts.names.Delete(f.scratch.Name())
	}
}
