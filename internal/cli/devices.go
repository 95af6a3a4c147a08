package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/host/settings"
	"github.com/voxcast/voxcast/internal/run"
)

func (a *app) devicesCommand() *cobra.Command {
	var use string
	command := &cobra.Command{
		Use:     "devices",
		Short:   "List the devices, and choose the default one",
		Example: "  voxcast devices\n  voxcast devices --use gpu:1\n  voxcast devices --use all",
		Args:    noArguments,
		RunE: job(func(ctx context.Context, _ []string) error {
			if err := a.checkDeviceFlag(ctx); err != nil {
				return err
			}
			if use != "" {
				if err := checkOpens(ctx, a.choice(use, "--use")); err != nil {
					return err
				}
				if err := settings.Save(settings.Settings{Device: use}); err != nil {
					return err
				}
				if spec := os.Getenv("VOXCAST_DEVICE"); spec != "" && spec != use {
					a.warnf("%q is saved, but $VOXCAST_DEVICE comes first while it is set", use)
				}
			}
			return a.listDevices(ctx)
		}),
	}
	command.Flags().Func("use", "save `SPEC` as the default device; auto undoes it", into(&use, parseSpec))
	return command
}

func checkOpens(ctx context.Context, choice run.Choice) error {
	dev, err := choice.Open(ctx)
	if err != nil {
		return err
	}
	return dev.Close()
}

func parseSpec(text string) (string, error) {
	if text == "" {
		return "", errors.New("give a device, or auto to undo the saved one")
	}
	return text, nil
}

func (a *app) listDevices(ctx context.Context) error {
	listing, err := engine.List(ctx)
	if err != nil {
		return err
	}
	if listing.NoGPU != nil {
		a.warnf("no GPU: %v (`voxcast doctor` says more)", listing.NoGPU)
	}
	choice, err := a.defaultDevice()
	if err != nil {
		a.warnf("%v", err)
	}
	var lines []string
	for _, info := range listing.Devices {
		lines = append(lines, describeDevice(info, info.ID == listing.Auto)...)
	}
	lines = append(lines, "", "* is what auto picks, because "+listing.Reason+".")
	if choice.Device != "auto" {
		lines = append(lines, fmt.Sprintf("Commands use %q, from %s.", choice.Device, choice.Source))
		if err := engine.Available(ctx, choice.Device); err != nil {
			a.warnf("%s: %v", choice.Source, err)
		}
	}
	return a.report(run.DevicesResult{Devices: listing.Devices, Auto: listing.Auto, AutoReason: listing.Reason, Default: choice.Device}, strings.Join(lines, "\n"))
}

func describeDevice(info engine.Info, isAuto bool) []string {
	mark := " "
	if isAuto {
		mark = "*"
	}
	lines := []string{fmt.Sprintf("%s %-6s %s", mark, info.ID, info.Name)}
	detail := func(label, text string) {
		if text != "" {
			lines = append(lines, fmt.Sprintf("%9s%-9s %s", "", label, text))
		}
	}
	if info.Type != "cpu" {
		detail("type", info.Type+", "+info.Backend)
		detail("driver", info.Driver)
		detail("features", strings.Join(info.Features, ", "))
	}
	if info.Limits != (engine.Limits{}) {
		detail("limits", fmt.Sprintf("%s of memory, %d bindings of %s, %s a workgroup",
			humanize.IBytes(uint64(info.Limits.MemoryBytes)), info.Limits.StorageBindings,
			humanize.IBytes(uint64(info.Limits.BindingBytes)), humanize.IBytes(uint64(info.Limits.WorkgroupBytes))))
	}
	detail("unusable", info.Unusable)
	return lines
}
