package input

import (
	"context"
	"io"
	"os"
)

// ReadAhead brings files into the system's cache until ctx ends. Opening them reports their faults.
func ReadAhead(ctx context.Context, paths []string) {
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
