package cli

import (
	"context"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/voxcast/voxcast/internal/host/atomicfile"
)

// grace is how long an interrupted job has to stop by itself. Nothing can call a driver off compiling a kernel, or
// the system off syncing a file.
const grace = 600 * time.Millisecond

const interrupted = "voxcast: interrupted"

// lingering is set by a command that has to clean up after itself however long that takes.
var lingering atomic.Bool

// untilSignal returns a context that ends on Ctrl+C, SIGTERM or the closing of the terminal.
func untilSignal() (context.Context, context.CancelFunc) {
	ctx := context.Background()
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		// A terminal that closes sends it twice, so it stays caught for good.
		ctx, _ = signal.NotifyContext(ctx, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second one of these ends the process at once.
	return ctx, stop
}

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
