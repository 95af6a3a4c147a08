package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/diagnose/selftest"
	"github.com/voxcast/voxcast/internal/diagnose/workload"
	"github.com/voxcast/voxcast/internal/op"
)

type selftestResult struct {
	op.Computed
	Passed  bool           `json:"passed"`
	Devices []testedDevice `json:"devices"`
}

type testedDevice struct {
	ID     string        `json:"id"`
	Name   string        `json:"name"`
	Passed bool          `json:"passed"`
	Checks []checkResult `json:"checks"`
	// Workloads is empty if a check failed: the speed of a wrong answer is of no use.
	Workloads []workload.Report `json:"workloads,omitempty"`
}

type checkResult struct {
	Name   string `json:"name"`
	Passed bool   `json:"passed"`
	Error  string `json:"error,omitempty"`
}

func (a *app) selftestCommand() *cobra.Command {
	var noBench bool
	command := &cobra.Command{
		Use:     "selftest",
		Short:   "Check every kernel on a device against known answers, then time it",
		Example: "  voxcast selftest\n  voxcast selftest --device all",
		Args:    noArguments,
		RunE: job(func(ctx context.Context, _ []string) (err error) {
			choice, err := a.chooseDevice()
			if err != nil {
				return err
			}
			// A device that is lost fails the test, so this one is not reopened as other commands' are.
			dev, err := choice.Open(ctx)
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, dev.Close()) }()
			if reason := dev.NoGPU(); reason != nil {
				a.warnf("testing only cpu: %v", reason)
			}
			return a.selftest(ctx, dev, !noBench)
		}),
	}
	command.Flags().BoolVar(&noBench, "no-bench", false, "run the checks, but do not time the device")
	return command
}

func (a *app) selftest(ctx context.Context, dev *engine.Device, bench bool) error {
	var devices []testedDevice
	var failures []string
	for _, member := range dev.Members() {
		tested, err := a.testDevice(ctx, member, bench)
		if err != nil {
			return err
		}
		devices = append(devices, tested)
		if !tested.Passed {
			failures = append(failures, fmt.Sprintf("%s (%s) failed %s", tested.ID, tested.Name, strings.Join(tested.failedChecks(), ", ")))
		}
	}
	if err := a.report(selftestResult{a.computedOn(dev), failures == nil, devices}, describeSelftest(devices)); err != nil || failures == nil {
		return err
	}
	return fmt.Errorf("%s; if an update of the driver does not cure it, report this with the output of `voxcast doctor`", strings.Join(failures, "; "))
}

func (a *app) testDevice(ctx context.Context, dev *engine.Device, bench bool) (testedDevice, error) {
	tested := testedDevice{ID: dev.Info().ID, Name: dev.Info().Name, Passed: true}
	record := func(name string, err error) {
		check := checkResult{Name: name, Passed: err == nil}
		if err != nil {
			check.Error, tested.Passed = err.Error(), false
		}
		tested.Checks = append(tested.Checks, check)
	}
	outcomes, err := selftest.Check(ctx, dev, a.stepProgress("Checking "+tested.ID))
	for _, outcome := range outcomes {
		record(outcome.Name, outcome.Err)
	}
	if err != nil || !tested.Passed || !bench {
		return tested, err
	}
	workloads, progress := workload.Quick(), a.stepProgress("Timing "+tested.ID)
	for i, w := range workloads {
		progress(int64(i), int64(len(workloads)))
		report, err := w.Run(ctx, dev, w.Prepare())
		if record(w.Name, err); err == nil {
			tested.Workloads = append(tested.Workloads, report)
		}
	}
	progress(0, 0)
	return tested, ctx.Err()
}

// stepProgress shows a bar on a terminal.
func (a *app) stepProgress(label string) selftest.Progress {
	if !a.terminal {
		return func(_, _ int64) {}
	}
	return (&progressBar{out: a.stderr, label: label}).show
}

func (d testedDevice) failedChecks() (names []string) {
	for _, check := range d.Checks {
		if !check.Passed {
			names = append(names, fmt.Sprintf("%q", check.Name))
		}
	}
	return names
}

func describeSelftest(devices []testedDevice) string {
	var lines []string
	for _, device := range devices {
		lines = append(lines, fmt.Sprintf("%s (%s): %d of %d checks passed", device.ID, device.Name, len(device.Checks)-len(device.failedChecks()), len(device.Checks)))
		for _, check := range device.Checks {
			if !check.Passed {
				lines = append(lines, fmt.Sprintf("  FAILED %s: %s", check.Name, op.OneLine(check.Error)))
			}
		}
	}
	if timed := slices.DeleteFunc(slices.Clone(devices), func(d testedDevice) bool { return !d.Passed || d.Workloads == nil }); len(timed) > 0 {
		lines = append(append(lines, ""), speedTable(timed)...)
	}
	return strings.Join(lines, "\n")
}

// speedTable has a column for each device. All ran the same workloads.
func speedTable(devices []testedDevice) []string {
	row := func(label string, cell func(testedDevice) string) string {
		line := fmt.Sprintf("%-42s", label)
		for _, device := range devices {
			line += fmt.Sprintf(" %10s", cell(device))
		}
		return line
	}
	lines := []string{row("Millions a second, on small inputs", func(d testedDevice) string { return d.ID })}
	for w, report := range devices[0].Workloads {
		for t, timing := range report.Timings {
			label := fmt.Sprintf("  %s %s, %s", report.Name, strings.ReplaceAll(timing.Name, "_", " "), cmp.Or(timing.Unit, "points"))
			lines = append(lines, row(label, func(d testedDevice) string {
				return fmt.Sprintf("%.2f", float64(cmp.Or(timing.Count, report.Points))/d.Workloads[w].Timings[t].Seconds/1e6)
			}))
		}
	}
	return lines
}
