package input

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Resolve returns an absolute path, without links as far as they can be followed.
func Resolve(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// InFile names the file in a system error, once.
func InFile(path string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w; check the path", path, fs.ErrNotExist)
	}
	return fmt.Errorf("%s: %w", path, err)
}

// COPCExtension is the only one of two parts.
const COPCExtension = ".copc.laz"

// Extension is filepath.Ext, but takes both parts of COPC's.
func Extension(path string) string {
	if start := len(path) - len(COPCExtension); start >= 0 && strings.EqualFold(path[start:], COPCExtension) {
		return path[start:]
	}
	return filepath.Ext(path)
}

// HasExtension ignores letter case.
func HasExtension(path, extension string) bool {
	return strings.EqualFold(filepath.Ext(path), extension)
}

// Bytes returns the size of files once they are unpacked. It passes over a missing one, which reading reports.
func Bytes(paths ...string) (total int64) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			total += Unpacked(path, info.Size())
		}
	}
	return total
}

// Unpacked estimates what a file of that size comes to.
func Unpacked(path string, size int64) int64 {
	const lazRatio = 4
	if HasExtension(path, ".laz") {
		return lazRatio * size
	}
	return size
}
