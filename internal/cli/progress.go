package cli

import (
	"fmt"
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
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
