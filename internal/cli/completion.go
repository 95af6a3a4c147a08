package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/op"
	"github.com/voxcast/voxcast/internal/run"
)

// prepareCompletion returns the arguments to run. If they are a shell's request, it first teaches root the flags' values.
func prepareCompletion(root *cobra.Command, args []string) []string {
	if len(args) < 2 || !strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		return args
	}
	offerValues(root)
	for _, command := range root.Commands() {
		command.DisableFlagParsing = false
	}
	// What follows batch's "--", or a "then", is a command line of its own.
	typed, start := args[:len(args)-1], 0
	dashes := slices.Index(typed, "--")
	isBatch := dashes >= 0 && slices.Contains(typed[:dashes], "batch")
	for i, word := range typed {
		if word == run.Then || isBatch && i == dashes {
			start = i
		}
	}
	if start > 0 {
		root.CompletionOptions.DisableDefaultCmd = true
		for _, command := range root.Commands() {
			operation := op.Lookup(command.Name())
			command.Hidden = operation == nil || isBatch && !isBatchable(operation)
		}
	}
	return slices.Concat(args[:1], args[start+1:])
}

func offerValues(root *cobra.Command) {
	for _, command := range append(root.Commands(), root) {
		if !strings.Contains(command.Use, " ") {
			command.ValidArgsFunction = cobra.NoFileCompletions
		}
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			cobra.CheckErr(command.RegisterFlagCompletionFunc(flag.Name, completeFlag(flag)))
			delete(flag.Annotations, cobra.BashCompOneRequiredFlag) // or it would be offered in place of files and other flags
		})
	}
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
		return cobra.FixedCompletions(strings.Fields("npz npy ply pcd las laz copc.laz xyz txt csv obj stl glb binvox tif png gif"), cobra.ShellCompDirectiveNoFileComp)
	case "SPEC":
		return completeDevice
	}
	return cobra.FixedCompletions(flag.Annotations[wordsAnnotation], cobra.ShellCompDirectiveNoFileComp)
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
