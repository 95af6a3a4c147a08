package cli

import (
	"os/exec"
	"testing"
)

func TestUnderALimitOnAddressSpace(t *testing.T) {
	withSheets(t, 20_000)
	limited := func(line string) outcome {
		command := process(t, line, "GOMAXPROCS=64", "MALLOC_ARENA_MAX=")
		command.Path, command.Args = must(exec.LookPath("sh")), append([]string{"sh", "-c", `ulimit -v 2097152 && exec "$@"`, "sh"}, command.Args...)
		return finish(command)
	}
	follow(t, limited, "voxelize few.npy --size 0.1 --padded --max-points 30000", exitFailed, "--max-points")
	limited("cast sheet.obj --projection orthographic --image 16384x16384 --host-memory 64GiB").failed(t, exitFailed, "use --image")
	limited("downsample few.npy --size 1 --device gpu").failed(t, exitFailed, "ulimit -v")
	if got := limited("devices"); got.status != 0 {
		t.Errorf("devices gave %+v", got)
	}
}
