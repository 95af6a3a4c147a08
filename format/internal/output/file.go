// Package output streams a cloud into a file. A format only plans the records, and what stands around them.
package output

import (
	"bufio"
	"context"
	"io"
	"runtime"

	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/host/atomicfile"
)

const (
	// writeBytes are handed to the system in one call.
	writeBytes = 1 << 20
	// Many file systems take one write to a file at a time, and the other threads spin while they wait.
	// So only one core in coresPerWriter writes.
	coresPerWriter = 4
)

// File is an output that is being written. Its writes fail once its context has ended.
type File struct {
	*atomicfile.File
	ctx context.Context
	// end is where Write goes on.
	end     int64
	writers chan struct{}
}

// Create makes the file at path, whole or not at all.
func Create(ctx context.Context, path string, fill func(*File) error) error {
	return atomicfile.WriteAt(ctx, path, func(file *atomicfile.File) error {
		return fill(&File{File: file, ctx: ctx, writers: make(chan struct{}, max(1, runtime.GOMAXPROCS(0)/coresPerWriter))})
	})
}

// Context returns the context that stops the writing.
func (f *File) Context() context.Context { return f.ctx }

// Put writes data at an offset. It may be called from many goroutines at once.
func (f *File) Put(data []byte, offset int64) error {
	share := max(writeBytes, parallel.Blocks(len(data), cap(f.writers)))
	return parallel.Try(f.ctx, len(data), share, func(_, start, end int) error {
		f.writers <- struct{}{}
		defer func() { <-f.writers }()
		for at := start; at < end; at += writeBytes {
			if err := f.ctx.Err(); err != nil {
				return err
			}
			if _, err := f.WriteAt(data[at:min(end, at+writeBytes)], offset+int64(at)); err != nil {
				return err
			}
		}
		return nil
	})
}

// Append writes data after all that was appended before.
func (f *File) Append(data []byte) error {
	f.end += int64(len(data))
	return f.Put(data, f.end-int64(len(data)))
}

// AppendFrom appends what write writes, which may come in small parts.
func (f *File) AppendFrom(write func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(appender{f}, 128<<10)
	if err := write(buffered); err != nil {
		return err
	}
	return buffered.Flush()
}

type appender struct{ file *File }

func (a appender) Write(data []byte) (int, error) {
	if err := a.file.Append(data); err != nil {
		return 0, err
	}
	return len(data), nil
}
