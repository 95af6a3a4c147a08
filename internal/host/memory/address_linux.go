package memory

import (
	"fmt"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// ulimit -v counts address space, which much else than data takes.
const (
	// runtimeSpace is the most that Go takes at the start. That varies by chance, and a budget must not, or advice would fail.
	runtimeSpace = 1376 << 20
	// coreSpace is what a core's threads are allowed for their stacks, as a share of the room.
	coreSpace = 64 << 20
	// driverSpace is for a GPU's driver: its libraries, its compiler, its threads and its own mappings.
	driverSpace = 1 << 30
)

// FitAddressSpace keeps a program's threads from using up the room under ulimit -v. Call it before anything else.
// The C library reserves 64 MiB for each thread unless it is told otherwise at the start, so the program starts again.
func FitAddressSpace() {
	room, err := spaceUnder(unix.RLIMIT_AS, "VmSize")
	if err != nil {
		return
	}
	const arenas = "MALLOC_ARENA_MAX"
	if program, err := os.Executable(); err == nil && os.Getenv(arenas) == "" && os.Setenv(arenas, "1") == nil {
		_ = unix.Exec(program, os.Args, os.Environ()) // If it fails, there is just less room.
	}
	if most := max(2, int(room/coreSpace)); most < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(most)
	}
}

// MakeRoomForDriver refuses to load a GPU's driver under a ulimit -v in which it would crash. Otherwise it takes the
// driver's share out of what is available.
func MakeRoomForDriver() error {
	room, err := spaceUnder(unix.RLIMIT_AS, "VmSize")
	if err != nil {
		return nil //nolint:nilerr // There is no limit.
	}
	if wanted := uint64(driverSpace + 8*leastBudget); room < wanted {
		var limit unix.Rlimit
		_ = unix.Getrlimit(unix.RLIMIT_AS, &limit) // It has just worked.
		const gibibyte = 1 << 30
		enough := (limit.Cur + wanted - room + gibibyte/4 + gibibyte) / gibibyte * gibibyte
		return fmt.Errorf("ulimit -v leaves %d MiB of address space, too little for a GPU's driver; raise it to %d", room>>20, enough>>10)
	}
	available().Store(min(Available(), int64(usable(room-driverSpace))))
	process.Lock()
	defer process.Unlock()
	if process.isConfined {
		process.pace()
	}
	return nil
}
