package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/voxcast/voxcast/internal/compute/wgpu"
)

type versionResult struct {
	// Version is what Go stamped: a tag, a commit's pseudo-version, or "(devel)" for a build without git.
	Version  string `json:"version"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
	Runtime  string `json:"wgpu_native"`
}

// withVersion gives a program's top command --version. Cobra's own would ignore --json.
func (a *app) withVersion(command *cobra.Command) *cobra.Command {
	asked, work := command.Flags().Bool("version", false, "print the version"), command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		if !*asked {
			return work(command, args)
		}
		v := versionResult{"(devel)", runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH, wgpu.Version}
		if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
			v.Version = build.Main.Version
		}
		return a.report(v, fmt.Sprintf("voxcast %s (%s, %s, for wgpu-native %s)", v.Version, v.Go, v.Platform, v.Runtime))
	}
	return command
}
