// Package spill makes the temporary files for data that does not fit in memory.
package spill

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"

	"github.com/voxcast/voxcast/internal/host/scratch"
)

// File is readable by its user alone. Not even a kill leaves it behind.
type File struct {
	file *os.File
	size int64
}

// Folder is the system's for temporary files. Linux's /tmp is often in memory, so there the default is /var/tmp.
func Folder() string {
	if runtime.GOOS == "linux" && os.Getenv("TMPDIR") == "" {
		return "/var/tmp"
	}
	return os.TempDir()
}

// Create returns an empty file.
func Create() (*File, error) {
	file, err := scratch.NewFile(Folder(), "spill")
	if err != nil {
		return nil, explain(err)
	}
	return &File{file: file}, nil
}

// Append returns where the data starts. Calls must not overlap.
func (f *File) Append(data []byte) (offset int64, err error) {
	offset, f.size = f.size, f.size+int64(len(data))
	_, err = f.file.WriteAt(data, offset)
	return offset, explain(err)
}

// ReadAt may be called from many goroutines at once.
func (f *File) ReadAt(to []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(to, offset)
	return n, explain(err)
}

// WriteAt replaces data that was appended. It may be called from many goroutines at once.
func (f *File) WriteAt(data []byte, offset int64) (int, error) {
	n, err := f.file.WriteAt(data, offset)
	return n, explain(err)
}

// Close frees the file's space. A nil one is left alone.
func (f *File) Close() {
	if f != nil {
		_ = f.file.Close() // Its contents are no longer wanted.
	}
}

func explain(err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("the points do not fit in memory, nor in a temporary file in %s: %w; make room there, set TMPDIR (on Windows, TMP) to another folder, or raise --host-memory", Folder(), err)
}
