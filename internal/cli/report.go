package cli

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/op"
	"github.com/voxcast/voxcast/internal/run"
)

func (a *app) computedOn(dev *engine.Device) op.Computed {
	a.warnings = append(a.warnings, run.MemberFailures(dev)...)
	return op.ComputedOn(dev, a.started)
}

func where(c op.Computed) string { return fmt.Sprintf("%s (%s)", c.Device, c.DeviceName) }

// withPlace ends a command's own words with how long it took and where it ran.
func withPlace(words string, c op.Computed) string {
	words = fmt.Sprintf("%s, in %.2f s on %s", words, c.Seconds, where(c))
	if len(c.Shares) == 0 {
		return words
	}
	var shares []string
	for id := range strings.SplitSeq(c.Device, ",") {
		shares = append(shares, fmt.Sprintf("%s %.1f%%", id, 100*c.Shares[id]))
	}
	return words + "\nShares of the work: " + strings.Join(shares, ", ")
}

func wrote(files ...string) string {
	switch len(files) {
	case 0:
		return "Wrote nothing; add -o FILE to keep the result"
	case 1:
		return "Wrote " + op.OneLine(files[0])
	}
	return op.OneLine("Wrote " + files[0] + " to " + files[len(files)-1])
}

// report prints the warnings, then the result: as JSON, or as the summary.
func (a *app) report(result any, summary string) error {
	for _, warning := range a.warnings {
		a.note("voxcast: warning: " + warning)
	}
	if a.json {
		return json.NewEncoder(a.stdout).Encode(result)
	}
	_, err := fmt.Fprintln(a.stdout, summary)
	return err
}

func (a *app) warnf(format string, args ...any) {
	a.warnings = append(a.warnings, fmt.Sprintf(format, args...))
}

// note writes one line to standard error. If that fails, there is nowhere left to say so.
func (a *app) note(line string) { _, _ = fmt.Fprintln(a.stderr, op.OneLine(line)) }
