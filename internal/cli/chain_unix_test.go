//go:build unix

package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/voxcast/voxcast/internal/host/progress"
)

const spillingChain = "convert waves.ply waves.npy then downsample --size 0.05 --host-memory 256KiB then convert -o out.las"

// requireNothingLeft runs a job that fails, in a folder that is also that of its temporary files.
func requireNothingLeft(t *testing.T, job func() outcome, cause string) {
	t.Helper()
	before := len(must(os.ReadDir(".")))
	job().failed(t, exitFailed, cause)
	if after := must(os.ReadDir(".")); len(after) != before {
		t.Errorf("%s: it left a file among %v", cause, after)
	}
}

func TestAChainThatIsCutShortLeavesNothingAndSaysWhy(t *testing.T) {
	inFolder(t)
	writeWaves(t, "waves.ply")
	writeWaves(t, "waves.npy")
	t.Setenv("TMPDIR", must(os.Getwd()))
	for _, line := range []string{spillingChain, "convert waves.ply -o out.las"} {
		requireNothingLeft(t, func() outcome { return finish(withFilesUpTo(64, process(t, line))) }, "file too large")
	}
	for _, stage := range []string{"Reading 2 files", "Reducing"} {
		ctx, interrupt := context.WithCancel(t.Context())
		ctx = progress.With(ctx, func(now string, done, _ int64) {
			if now == stage && done > 0 {
				interrupt()
			}
		})
		requireNothingLeft(t, func() outcome { return voxcastWith(ctx, spillingChain) }, "interrupted")
		interrupt()
	}
}

// withFilesUpTo stands in for a disk that fills up.
func withFilesUpTo(blocks int, command *exec.Cmd) *exec.Cmd {
	command.Path = must(exec.LookPath("sh"))
	command.Args = append([]string{"sh", "-c", fmt.Sprintf(`ulimit -f %d && exec "$@"`, blocks), "sh"}, command.Args...)
	return command
}
