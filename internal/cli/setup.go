package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/wgpu"
	"github.com/voxcast/voxcast/internal/wgpu/install"
	"github.com/voxcast/voxcast/internal/workload"
)

type setupResult struct {
	computed
	Library  string `json:"library"`
	Software string `json:"software_driver,omitempty"`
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
			if result.computed, err = a.warmShaders(ctx); err != nil {
				return err
			}
			return a.report(result, strings.Join(append(lines, "Ready on "+result.where()), "\n"))
		}),
	}
	command.Flags().StringVar(&from, "from", "", "take wgpu-native from `PATH`: the library, or a folder or zip file that holds it")
	command.Flags().BoolVar(&software, "software", false, "also install a software Vulkan driver, to run the shaders without a GPU (Linux)")
	return command
}

// warmShaders runs a small job on --device, else on the best GPU if there is one.
func (a *app) warmShaders(ctx context.Context) (computed, error) {
	dev, err := a.open(ctx, deviceChoice{cmp.Or(a.device, "gpu"), "--device"})
	if err != nil && a.device == "" {
		reason := errors.Unwrap(err)
		if dev, err = engine.Open(ctx, engine.Options{}); err == nil {
			a.warnf("commands will run on cpu: %v", cmp.Or(dev.NoGPU(), reason))
		}
	}
	if err != nil {
		return computed{}, err
	}
	err = workload.Warm(ctx, dev)
	return a.computedOn(dev), errors.Join(err, dev.Close())
}
