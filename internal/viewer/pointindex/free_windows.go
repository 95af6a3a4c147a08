package pointindex

import "golang.org/x/sys/windows"

// freeBytes returns the user's room on a folder's disk, or plenty if that is not known.
func freeBytes(folder string) int64 {
	var free uint64
	name, err := windows.UTF16PtrFromString(folder)
	if err != nil || windows.GetDiskFreeSpaceEx(name, &free, nil, nil) != nil {
		return mostBytes
	}
	return int64(free)
}
