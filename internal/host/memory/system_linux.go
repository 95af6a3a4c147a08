package memory

import (
	"fmt"
	"os"
	"strings"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"golang.org/x/sys/unix"
)

func systemLimits() []memlimit.Provider {
	return []memlimit.Provider{
		func() (uint64, error) { return procBytes("/proc/meminfo", "MemAvailable") },
		roomUnder(unix.RLIMIT_AS, "VmSize"),
		roomUnder(unix.RLIMIT_DATA, "VmData"),
	}
}

// roomUnder gives what is left of one of ulimit's limits. They count address space, of which the Go runtime has taken
// over a gigabyte by now. A quarter is kept back, since threads and the gaps in the heap take more as a job runs.
func roomUnder(resource int, usedField string) memlimit.Provider {
	return func() (uint64, error) {
		space, err := spaceUnder(resource, usedField)
		return usable(space), err
	}
}

func usable(space uint64) uint64 { return space / 4 * 3 }

func spaceUnder(resource int, usedField string) (uint64, error) {
	var limit unix.Rlimit
	if err := unix.Getrlimit(resource, &limit); err != nil || limit.Cur == unix.RLIM_INFINITY {
		return 0, memlimit.ErrNoLimit
	}
	used, err := procBytes("/proc/self/status", usedField)
	if resource == unix.RLIMIT_AS {
		used = max(used, runtimeSpace)
	}
	return limit.Cur - min(used, limit.Cur), err
}

// procBytes reads a line such as "VmSize:  1228 kB", which must not be the file's first.
func procBytes(path, field string) (uint64, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	_, value, _ := strings.Cut(string(text), "\n"+field+":")
	var kibibytes uint64
	_, err = fmt.Sscan(value, &kibibytes)
	return kibibytes << 10, err
}

func adviseHugePages(pages []byte) {
	_ = unix.Madvise(pages, unix.MADV_HUGEPAGE) // A kernel that has none gives small ones.
}
