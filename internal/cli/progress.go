package cli

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/voxcast/voxcast/internal/host/progress"
	"github.com/voxcast/voxcast/internal/op"
)

// progressBar shows each stage of a job on one line of a terminal, and leaves that line empty.
// It ignores failures to draw, which are no reason to stop the job.
type progressBar struct {
	out   io.Writer
	label string
	// counts shows the numbers beside the bar.
	counts bool
	stage  *progressbar.ProgressBar
}

func (p *progressBar) show(done, total int64) {
	if done >= total {
		p.clear()
		return
	}
	if p.stage == nil || p.stage.GetMax64() != total {
		p.clear()
		// A short label keeps the bar within 80 columns: a line that wraps cannot be redrawn.
		options := []progressbar.Option{
			progressbar.OptionSetWriter(p.out), progressbar.OptionSetWidth(20),
			progressbar.OptionSetDescription(fmt.Sprintf("%.32s", p.label)), progressbar.OptionThrottle(100 * time.Millisecond),
		}
		if p.counts {
			options = append(options, progressbar.OptionShowCount())
		}
		p.stage = progressbar.NewOptions64(total, options...)
	}
	_ = p.stage.Set64(done)
}

// erase makes way for a line of text. The bar comes back with its next step.
func (p *progressBar) erase() {
	if p.stage != nil {
		_ = p.stage.Clear()
	}
}

func (p *progressBar) clear() {
	p.erase()
	p.stage = nil
}

// stageBar shows the stages that a job reports. A streamed job reads while it writes, so a stage keeps the line until
// it ends or falls silent.
type stageBar struct {
	mu    sync.Mutex
	bar   progressBar
	done  int64
	heard time.Time
}

func (s *stageBar) show(stage string, done, total int64) {
	const silence = 500 * time.Millisecond
	s.mu.Lock()
	defer s.mu.Unlock()
	stage = op.OneLine(stage)
	if stage != s.bar.label && s.bar.stage != nil && time.Since(s.heard) < silence {
		return
	}
	if stage != s.bar.label || done < s.done { // The time left is reckoned anew for each pass.
		s.bar.clear()
	}
	s.bar.label, s.done, s.heard = stage, done, time.Now()
	s.bar.show(done, total)
}

// withProgress returns a context whose jobs show their progress on a terminal, until erase is called.
func (a *app) withProgress(ctx context.Context) (_ context.Context, erase func()) {
	if !a.terminal {
		return ctx, func() {}
	}
	stages := &stageBar{bar: progressBar{out: a.stderr}}
	return progress.With(ctx, stages.show), stages.bar.clear
}
