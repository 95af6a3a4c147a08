package cli

import (
	"context"
	"os"
	"sync/atomic"
	"time"

	"github.com/voxcast/voxcast/internal/host/atomicfile"
)

// grace is how long an interrupted job has to stop by itself. Nothing can call a driver off compiling a kernel, or
// the system off syncing a file.
const grace = 600 * time.Millisecond

const interrupted = "voxcast: interrupted"

// lingering is set by a command that has to clean up after itself however long that takes.
var lingering atomic.Bool

// leaveAfterGrace ends the process if it is still there a little after ctx has ended.
func leaveAfterGrace(ctx context.Context) (stop func() bool) {
	return context.AfterFunc(ctx, func() {
		time.Sleep(grace)
		if !lingering.Load() {
			atomicfile.Abandon()
			_, _ = os.Stderr.WriteString(interrupted + "\n") // there is nowhere else to say it
			os.Exit(exitFailed)
		}
	})
}
