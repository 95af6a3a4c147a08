//go:build !linux

package memory

import "github.com/KimMachineGun/automemlimit/memlimit"

// systemLimits is empty, since macOS does not enforce ulimit's limits on memory and Windows has none.
func systemLimits() []memlimit.Provider { return nil }

// FitAddressSpace is for Linux alone.
func FitAddressSpace() {}

// MakeRoomForDriver is for Linux alone.
func MakeRoomForDriver() error { return nil }

func adviseHugePages([]byte) {}
