//go:build !linux

package atomicfile

import "os"

// startWriteback does nothing, since only Linux can be asked to write a file without waiting for it.
func startWriteback(*os.File) {}
