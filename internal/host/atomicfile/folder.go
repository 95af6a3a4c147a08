package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// CheckFolder reports why WriteFolder could not start on path. Hidden files there do not count.
func CheckFolder(path string) error {
	entries, err := os.ReadDir(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("%w; name a new or empty folder", withoutPath(err))
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			return fmt.Errorf("the folder already holds %q; name a new or empty one", entry.Name())
		}
	}
	return nil
}

// WriteFolder gives a new or empty folder all the files that fill writes into draft, or if anything fails, none of them.
// Fill's own error is returned as it is.
func WriteFolder(path string, fill func(draft string) error) (err error) {
	if err := CheckFolder(path); err != nil {
		return err
	}
	_, missing := os.Stat(path)
	if err := os.MkdirAll(path, 0o777); err != nil { //nolint:gosec // The umask decides, as for any output.
		return explained(err)
	}
	defer func() {
		if err != nil && missing != nil {
			_ = os.Remove(path) // The first failure is the one to report.
		}
	}()
	private, err := createFolder(path)
	if err != nil {
		return explained(err)
	}
	defer removeFolder(private)
	draft := filepath.Join(private.Path, "files")
	if err := os.Mkdir(draft, 0o700); err != nil {
		return explained(err)
	}
	if err := fill(draft); err != nil {
		return err
	}
	return moveFiles(draft, path)
}

// moveFiles holds the lock, so that a process that is ending waits for all files or sees none.
func moveFiles(from, to string) error {
	drafts.RLock()
	defer drafts.RUnlock()
	entries, err := os.ReadDir(from)
	if err != nil {
		return withoutPath(err)
	}
	if err := CheckFolder(to); err != nil { // Another job may have been faster.
		return err
	}
	for i, entry := range entries {
		if err := os.Rename(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())); err != nil {
			for _, moved := range entries[:i] {
				_ = os.Remove(filepath.Join(to, moved.Name())) // The first failure is the one to report.
			}
			return explained(err)
		}
	}
	return nil
}
