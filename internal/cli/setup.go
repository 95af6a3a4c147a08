package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/compute/wgpu"
	"github.com/voxcast/voxcast/internal/compute/wgpu/install"
	"github.com/voxcast/voxcast/internal/diagnose/selftest"
	"github.com/voxcast/voxcast/internal/op"
)

type setupResult struct {
	op.Computed
	Library  string `json:"library"`
	Software string `json:"software_driver,omitempty"`
	// Warmed lists, for each GPU, the commands whose shaders its driver has compiled.
	Warmed map[string][]string `json:"warmed"`
}

func (a *app) setupCommand() *cobra.Command {
	var from string
	var software bool
	command := &cobra.Command{
		Use:     "setup",
		Short:   "Install the GPU runtime for this user and warm the shader cache",
		Example: "  voxcast setup\n  voxcast setup --from wgpu-linux-x86_64-release.zip",
		Args:    noArguments,
		RunE: job(func(ctx context.Context, _ []string) (err error) {
			var result setupResult
			if result.Library, err = install.Runtime(ctx, from, a.note); err != nil {
				return err
			}
			lines := []string{fmt.Sprintf("wgpu-native %s is in %s", wgpu.Version, result.Library)}
			if software {
				if result.Software, err = install.Software(ctx, a.note); err != nil {
					return err
				}
				lines = append(lines, "The software Vulkan driver is in "+result.Software)
			}
			warmed, err := a.warmShaders(ctx, &result)
			if err != nil {
				return err
			}
			lines = append(lines, warmed...)
			return a.report(result, strings.Join(append(lines, "Ready on "+where(result.Computed)), "\n"))
		}),
	}
	command.Flags().Func("from", "take wgpu-native from `PATH`: the library, or a folder or zip file that holds it", into(&from, op.ParsePath))
	command.Flags().BoolVar(&software, "software", false, "also install a software Vulkan driver, to run the shaders without a GPU (Linux)")
	return command
}

// openToWarm opens --device, else the GPUs of the default choice, else the best GPU, else cpu.
func (a *app) openToWarm(ctx context.Context) (*engine.Device, error) {
	choice, err := a.chooseDevice()
	if a.device != "" {
		return choice.Open(ctx)
	}
	if err == nil && choice.Device != "auto" && choice.Device != "cpu" {
		var dev *engine.Device
		if dev, err = choice.Open(ctx); err == nil {
			return dev, nil
		}
	}
	if err != nil {
		a.warnf("%v", err)
	}
	dev, err := a.choice("gpu", "").Open(ctx)
	if err == nil {
		return dev, nil
	}
	reason := errors.Unwrap(err)
	if dev, err = engine.Open(ctx, engine.Options{}); err == nil {
		a.warnf("commands will run on cpu: %v", cmp.Or(dev.NoGPU(), reason))
	}
	return dev, err
}

// warmShaders returns a line for each GPU.
func (a *app) warmShaders(ctx context.Context, result *setupResult) (lines []string, err error) {
	dev, err := a.openToWarm(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, dev.Close()) }()
	result.Warmed = map[string][]string{}
	for _, member := range dev.Members() {
		info, start := member.Info(), time.Now()
		if info.Type == "cpu" {
			continue
		}
		// A software driver is slow to compile, and auto never picks it.
		brief := info.Type == "software" && a.device == ""
		commands, err := selftest.Warm(ctx, member, brief, a.stepProgress("Compiling shaders for "+info.ID))
		if err != nil {
			return nil, fmt.Errorf("%s (%s): %w; run `voxcast selftest --device %[1]s`", info.ID, info.Name, err)
		}
		result.Warmed[info.ID] = commands
		lines = append(lines, fmt.Sprintf("Warmed the shader cache of %s in %.1f s, for %s", info.ID, time.Since(start).Seconds(), strings.Join(commands, ", ")))
		if brief {
			lines = append(lines, fmt.Sprintf("It is a software GPU, which auto passes over; `voxcast setup --device %s` warms it for more commands", info.ID))
		}
	}
	result.Computed = a.computedOn(dev)
	return lines, nil
}
