// Package cli is the voxcast command: words in, an operation out; a result in, words out.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/op"
	"github.com/voxcast/voxcast/internal/run"
)

const (
	exitFailed = 1
	exitUsage  = 2
)

// app is the state of one invocation: its streams and the flags that every command takes.
type app struct {
	stdout, stderr io.Writer
	// terminal says that stderr is one, and so can show a progress bar.
	terminal bool
	started  time.Time
	// warnings wait for the result, so that a job that fails says one line only.
	warnings []string

	device, crs        string
	memory, hostMemory int64
	minimal            bool
	json               bool
}

// Main runs the command line and returns the exit status.
func Main(args []string) int {
	memory.FitAddressSpace()
	ctx, stop := untilSignal()
	defer stop()
	defer leaveAfterGrace(ctx)()
	return runLine(ctx, args, os.Stdout, os.Stderr)
}

func runLine(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	a := &app{stdout: stdout, stderr: stderr, started: time.Now()}
	if file, ok := stderr.(*os.File); ok {
		a.terminal = term.IsTerminal(int(file.Fd()))
	}
	return a.execute(ctx, args)
}

func (a *app) execute(ctx context.Context, args []string) int {
	defer memory.Unconfine()
	root := a.rootCommand()
	root.SetArgs(prepareCompletion(root, args))
	addCobraCommands(root)
	command, err := root.ExecuteContextC(ctx)
	if help, ok := errors.AsType[helpWanted](err); ok {
		command = subcommand(root, help.command)
		command.InitDefaultHelpFlag()
		err = command.Help()
	} else if step, ok := errors.AsType[*run.StepError](err); ok {
		command = subcommand(root, step.Name)
	}
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		a.note(interrupted)
		return exitFailed
	case errors.As(err, new(jobError)):
		a.note("voxcast: " + err.Error())
		return exitFailed
	}
	a.note(fmt.Sprintf("voxcast: %v (see `%s --help`)", err, command.CommandPath()))
	return exitUsage
}

func subcommand(root *cobra.Command, name string) *cobra.Command {
	commands := root.Commands()
	return commands[slices.IndexFunc(commands, func(command *cobra.Command) bool { return command.Name() == name })]
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:                        "voxcast",
		Short:                      "Process and view point clouds, voxels and meshes, on any GPU",
		SilenceErrors:              true,
		SilenceUsage:               true,
		SuggestionsMinimumDistance: 2,
		Args:                       noCommand,
		RunE:                       showHelp,
		PersistentPreRun:           func(*cobra.Command, []string) { a.limitHeap() },
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error { return explainFlagError(command.Flags(), err) })
	a.addSharedFlags(root.PersistentFlags())
	for _, operation := range op.All() {
		root.AddCommand(a.operationCommand(operation))
	}
	root.AddCommand(a.withVersion(a.viewCommand()), a.batchCommand(), a.devicesCommand(), a.doctorCommand(), a.selftestCommand(), a.setupCommand(), a.benchCommand(), workerCommand())
	return a.withVersion(root)
}

// addSharedFlags keeps the values that the flags have been given so far.
func (a *app) addSharedFlags(flags *pflag.FlagSet) {
	flags.StringVar(&a.device, "device", a.device, "the device `SPEC`: auto, cpu, gpu, gpu:N, part of a name, a comma list of these, or all (default $VOXCAST_DEVICE, else the one saved by devices --use, else auto)")
	flags.Func("memory", "cap each GPU's memory at `SIZE`, such as 256MiB or 4GiB", into(&a.memory, run.ParseBytes))
	flags.Func("host-memory", "cap the host's memory at `SIZE` (default: two thirds of what is available)", into(&a.hostMemory, run.ParseBytes))
	flags.Func("crs", "the coordinate `SYSTEM` of inputs that state none, as EPSG:CODE or FILE.wkt; points are not reprojected", into(&a.crs, input.ParseSystem))
	flags.BoolVar(&a.minimal, "minimal", a.minimal, "use only what every WebGPU device offers: no subgroups, no 64-bit types and the default limits")
	flags.BoolVar(&a.json, "json", a.json, "print one JSON object instead of a summary")
}

// jobError is a failure of the work itself. Every other error, cobra's included, is wrong usage.
type jobError struct{ error }

// job adapts a command's work to cobra.
func job(work func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		err := work(command.Context(), args)
		if err == nil || errors.As(err, new(op.UsageError)) {
			return err
		}
		return jobError{err}
	}
}
