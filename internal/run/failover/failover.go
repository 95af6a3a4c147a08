// Package failover decides what the commands and the viewer go on with when a device is lost.
package failover

import (
	"context"
	"fmt"
	"strings"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/compute/opaque"
)

// Plan follows one choice of device through its losses. It is not safe for concurrent use.
type Plan struct {
	// Options are those that the device was opened with.
	Options engine.Options
	// spent says what became of the one reopening, once it has been tried.
	spent string
}

// For returns the plan for a device that has not been lost yet.
func For(dev *engine.Device) *Plan {
	inside := opaque.Unwrap(dev)
	return &Plan{Options: engine.Options{Device: inside.Spec, Memory: inside.Memory, HostMemory: inside.HostMemory, Minimal: inside.Minimal}}
}

// IsAuto reports whether a device spec leaves the choice to the engine.
func IsAuto(spec string) bool {
	spec = strings.TrimSpace(spec)
	return spec == "" || strings.EqualFold(spec, "auto")
}

// IsLost reports whether a job has found the device, or one of its members, lost.
func IsLost(dev *engine.Device) bool {
	lost, _ := sortMembers(dev)
	return len(lost) > 0
}

func sortMembers(dev *engine.Device) (lost, working []string) {
	for _, member := range dev.Members() {
		if gpu := opaque.Unwrap(member).GPU; gpu != nil && gpu.Lost() {
			lost = append(lost, fmt.Sprintf("%s (%s)", member.Info().ID, member.Info().Name))
		} else {
			working = append(working, member.Info().ID)
		}
	}
	return lost, working
}

// Replace opens the successor of a device that IsLost, and says so in a warning. The first time that is the same
// device. After that "auto" gets cpu, a list its other members, and a named device ErrDeviceLost.
func (p *Plan) Replace(ctx context.Context, dev *engine.Device) (next *engine.Device, warning string, err error) {
	lost, working := sortMembers(dev)
	names, options := strings.Join(lost, " and "), p.Options
	if p.spent == "" {
		options.Device = dev.Info().ID
		if next, err = engine.Open(ctx, options); err == nil {
			p.spent = "twice"
			return next, names + " was lost, and has been opened again", nil
		}
		if ctx.Err() != nil {
			return nil, "", ctx.Err()
		}
		p.spent = fmt.Sprintf("and did not open again (%v)", err)
	}
	if IsAuto(p.Options.Device) {
		working = []string{"cpu"}
	}
	if len(working) == 0 {
		return nil, "", fmt.Errorf("%s: %w %s; choose another, such as cpu", names, engine.ErrDeviceLost, p.spent)
	}
	options.Device = strings.Join(working, ",")
	next, err = engine.Open(ctx, options)
	return next, fmt.Sprintf("%s was lost %s; going on with %s", names, p.spent, options.Device), err
}
