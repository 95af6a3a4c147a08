package memory

import (
	"runtime/debug"
	"testing"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"golang.org/x/sys/unix"
)

func TestEachLimitLowersWhatIsAvailable(t *testing.T) {
	const room = 256 << 20
	total, _ := memlimit.FromSystem()
	if got := least(systemLimits()); got <= room || got > int64(total) {
		t.Fatalf("%d bytes are available on a machine with %d", got, total)
	}
	for field, resource := range map[string]int{"VmSize": unix.RLIMIT_AS, "VmData": unix.RLIMIT_DATA} {
		var before unix.Rlimit
		used, err := procBytes("/proc/self/status", field)
		if err != nil || unix.Getrlimit(resource, &before) != nil || unix.Setrlimit(resource, &unix.Rlimit{Cur: used + room, Max: before.Max}) != nil {
			t.Fatalf("%s cannot be limited: %v", field, err)
		}
		got := least(systemLimits())
		if err := unix.Setrlimit(resource, &before); err != nil {
			t.Fatal(err)
		}
		if got < room/4 || got >= room {
			t.Errorf("with room for %d bytes more of %s, %d are available", room, field, got)
		}
	}
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(room))
	if got := least(systemLimits()); got != room {
		t.Errorf("with a GOMEMLIMIT of %d, %d bytes are available", room, got)
	}
}
