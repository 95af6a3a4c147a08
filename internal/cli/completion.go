package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
)

// prepareCompletion returns the arguments to run. If they are a shell's request, it first teaches root the flags' values.
func prepareCompletion(root *cobra.Command, args []string) []string {
	if len(args) < 2 || !strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		return args
	}
	for _, command := range append(root.Commands(), root) {
		if !strings.Contains(command.Use, " ") {
			command.ValidArgsFunction = cobra.NoFileCompletions
		}
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			cobra.CheckErr(command.RegisterFlagCompletionFunc(flag.Name, completeFlag(flag)))
			delete(flag.Annotations, cobra.BashCompOneRequiredFlag) // or it would be offered in place of files and other flags
		})
	}
	// What follows batch's "--" is a command line of its own.
	typed := args[:len(args)-1]
	if dashes := slices.Index(typed, "--"); dashes >= 0 && slices.Contains(typed[:dashes], "batch") {
		root.CompletionOptions.DisableDefaultCmd = true
		for _, command := range root.Commands() {
			command.Hidden = batchable[command.Name()] == nil
		}
		return slices.Concat(args[:1], args[dashes+1:])
	}
	return args
}

// completeFlag goes by the name that the flag's help gives its value.
func completeFlag(flag *pflag.Flag) cobra.CompletionFunc {
	switch value, _ := pflag.UnquoteUsage(flag); value {
	case "FILE", "PATH":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	case "DIR":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	case "MODEL":
		return cobra.FixedCompletions(geom.LidarPresets(), cobra.ShellCompDirectiveDefault)
	case "BY":
		return cobra.FixedCompletions([]string{"auto", "rgb", "height", "density", "intensity", "classification"}, cobra.ShellCompDirectiveNoFileComp)
	case "EXT":
		return cobra.FixedCompletions(strings.Fields("npz npy ply pcd las xyz txt csv obj stl binvox png gif"), cobra.ShellCompDirectiveNoFileComp)
	case "SPEC":
		return completeDevice
	}
	return func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
		// A flag that takes one of several words lists them when it refuses another.
		var words wordsError
		errors.As(flag.Value.Set(""), &words)
		return words, cobra.ShellCompDirectiveNoFileComp
	}
}

func completeDevice(command *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	listing, err := engine.List(command.Context())
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	specs := []cobra.Completion{"auto", "all"}
	if listing.NoGPU == nil {
		specs = append(specs, "gpu")
	}
	for _, info := range listing.Devices {
		if info.Unusable == "" {
			specs = append(specs, cobra.CompletionWithDesc(info.ID, info.Name))
		}
	}
	return specs, cobra.ShellCompDirectiveNoFileComp
}
