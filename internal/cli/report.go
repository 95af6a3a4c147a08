package cli

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
)

// computed opens the JSON result of every command that used a device.
type computed struct {
	Device     string  `json:"device"`
	DeviceName string  `json:"device_name"`
	Seconds    float64 `json:"seconds"`
	// Shares is the fraction of the rays and points that each of several devices answered.
	Shares map[string]float64 `json:"shares,omitempty"`
}

func (a *app) computedOn(dev *engine.Device) computed {
	for _, member := range dev.Members() {
		if err := member.Failure(); err != nil {
			a.warnf("%s", handedOver(member, err))
		}
	}
	shares := map[string]float64{}
	for i, share := range opaque.Unwrap(dev).Shares() {
		shares[dev.Members()[i].Info().ID] = share
	}
	return computed{Device: dev.Info().ID, DeviceName: dev.Info().Name, Seconds: time.Since(a.started).Seconds(), Shares: shares}
}

func handedOver(dev *engine.Device, cause error) string {
	return fmt.Sprintf("%s handed its work to the other devices: %v", dev.Info().ID, cause)
}

func (c computed) where() string { return fmt.Sprintf("%s (%s)", c.Device, c.DeviceName) }

// summary ends a command's own words with where it ran and what it wrote.
func (c computed) summary(words, output string) string {
	words = fmt.Sprintf("%s, in %.2f s on %s\n", words, c.Seconds, c.where())
	if len(c.Shares) > 0 {
		var shares []string
		for id := range strings.SplitSeq(c.Device, ",") {
			shares = append(shares, fmt.Sprintf("%s %.1f%%", id, 100*c.Shares[id]))
		}
		words += "Shares of the work: " + strings.Join(shares, ", ") + "\n"
	}
	if output == "" {
		return words + "Wrote nothing; add -o FILE to keep the result"
	}
	return words + "Wrote " + oneLine(output)
}

// report prints the warnings, then the result: as JSON, or as the summary.
func (a *app) report(result any, summary string) error {
	if a.turn != nil {
		a.turn.result = result
		return nil
	}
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
func (a *app) note(line string) { _, _ = fmt.Fprintln(a.stderr, oneLine(line)) }

// oneLine keeps joined errors, and names from users or files, from breaking a line or steering the terminal.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return '?'
		}
		return r
	}, strings.ReplaceAll(text, "\n", "; "))
}

// vecWords gives a vector as a flag takes it.
func vecWords(v geom.Vec3) string { return fmt.Sprintf("%.10g,%.10g,%.10g", v[0], v[1], v[2]) }

// counted gives "1 point" or "1,200 points".
func counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(count)) + " " + noun
}
