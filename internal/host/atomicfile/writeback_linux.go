package atomicfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteback hands all that has been written to the disk, and does not wait for it.
func startWriteback(file *os.File) {
	_ = unix.SyncFileRange(int(file.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE) // The final sync reports any failure.
}
