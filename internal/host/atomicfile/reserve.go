package atomicfile

import (
	"path/filepath"
	"sync"
)

// reserved maps a folder to the prefix of its drafts.
var reserved sync.Map

// Reserve is for a caller that writes many files in a folder, and keeps its own record of their sizes. Until release
// is called, the drafts there start with prefix, so that those of a killed process can be told from others. Check
// passes the folder, Write replaces a link and not its target, and Write does not wait for the disk: a file
// still appears whole or not at all, unless the power fails.
func Reserve(folder, prefix string) (release func()) {
	folder = filepath.Clean(folder)
	reserved.Store(folder, prefix)
	return func() { reserved.Delete(folder) }
}

func reservedPrefix(path string) (prefix string, isReserved bool) {
	value, _ := reserved.Load(filepath.Dir(path))
	prefix, isReserved = value.(string)
	return prefix, isReserved
}
