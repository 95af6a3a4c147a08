package input

import (
	"context"
	"io"
	"os"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// ReadAhead starts to read the first open cloud into so many bytes of memory, while its device opens.
// Ctx must last until the points have been used.
func (r *Reader) ReadAhead(ctx context.Context, budget int64) {
	at := slices.IndexFunc(r.opened, func(item *Item) bool { return record.ReaderOf(item.Points) != nil })
	if at < 0 {
		return
	}
	item := r.opened[at]
	item.Points, item.release = outofcore.ReadAhead(ctx, item.Points, budget)
}

// FillCache brings files into the system's cache until ctx ends. Opening them reports their faults.
func FillCache(ctx context.Context, paths []string) {
	for _, path := range paths {
		// Opening a pipe would wait for its writer.
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if file, err := os.Open(path); err == nil {
			for err == nil && ctx.Err() == nil {
				_, err = io.CopyN(io.Discard, file, 1<<20)
			}
			_ = file.Close()
		}
	}
}
