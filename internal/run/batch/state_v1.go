package batch

import (
	"os"
	"path/filepath"
	"strings"
)

// upgrade turns a record of version 1, from the state at path, into one of today's.
func (r *record) upgrade(path string) {
	if r.Version = stateVersion; r.Extent == nil { // Otherwise the job's digest has the tile's neighbours in it.
		r.Command = r.Job
	}
	if len(r.Files) > 0 {
		return
	}
	// Version 1 forgot an item's output as soon as it set out to make that again. One that was written between the start of
	// the first run, which made the lock, and the last line of the state is taken for it.
	lock, noLock := os.Stat(strings.TrimSuffix(path, stateSuffix) + lockSuffix)
	state, noState := os.Stat(path)
	output, noOutput := os.Lstat(filepath.Join(filepath.Dir(path), string(r.Name)))
	if noLock == nil && noState == nil && noOutput == nil && !output.ModTime().Before(lock.ModTime()) && !output.ModTime().After(state.ModTime()) {
		r.Older = []stampedFile{stamped(string(r.Name), output)}
	}
}
