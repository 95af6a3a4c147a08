//go:build unix

package pointindex

import "golang.org/x/sys/unix"

// freeBytes returns the user's room on a folder's disk, or plenty if that is not known.
func freeBytes(folder string) int64 {
	var disk unix.Statfs_t
	if unix.Statfs(folder, &disk) != nil {
		return mostBytes
	}
	return int64(float64(disk.Bavail) * float64(disk.Bsize))
}
