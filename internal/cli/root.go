// Package cli is the voxcast command: flags in, one library call, result out.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"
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
	// sawDegrees says that one of them is about longitude and latitude.
	sawDegrees bool
	// turn is set for a command that runs within a batch.
	turn *turn

	device  string
	memory  int64
	minimal bool
	json    bool
	columns int
}

// Main runs the command line and returns the exit status.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// After the first signal, a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	defer leaveAfterGrace(ctx)()
	return run(ctx, args, os.Stdout, os.Stderr)
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	a := &app{stdout: stdout, stderr: stderr, started: time.Now()}
	if file, ok := stderr.(*os.File); ok {
		a.terminal = term.IsTerminal(int(file.Fd()))
	}
	root := a.rootCommand()
	root.SetArgs(prepareCompletion(root, args))
	addCobraCommands(root)
	command, err := root.ExecuteContextC(ctx)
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

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:                        "voxcast",
		Short:                      "Turn point clouds into voxels and cast rays at voxels and meshes, on any GPU",
		SilenceErrors:              true,
		SilenceUsage:               true,
		SuggestionsMinimumDistance: 2,
		Args:                       noCommand,
		RunE:                       showHelp,
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(explainFlagError)
	a.addSharedFlags(root.PersistentFlags())
	for _, reader := range []*cobra.Command{
		a.withVersion(a.viewCommand()), a.infoCommand(), a.convertCommand(), a.voxelizeCommand(), a.downsampleCommand(), a.gridCommand(), a.castCommand(), a.distanceCommand(), a.renderCommand(),
		a.occupancyCommand(),
	} {
		a.addColumnsFlag(reader)
		root.AddCommand(reader)
	}
	root.AddCommand(a.carveCommand(), a.batchCommand(), a.devicesCommand(), a.doctorCommand(), a.selftestCommand(), a.setupCommand(), a.benchCommand())
	return a.withVersion(root)
}

// addSharedFlags keeps the values that the flags have been given so far.
func (a *app) addSharedFlags(flags *pflag.FlagSet) {
	flags.StringVar(&a.device, "device", a.device, "the device `SPEC`: auto, cpu, gpu, gpu:N, part of a name, a comma list of these, or all (default $VOXCAST_DEVICE, else the saved one, else auto)")
	flags.Func("memory", "cap device memory at `SIZE`, such as 256MiB or 4GiB", into(&a.memory, parseBytes))
	flags.BoolVar(&a.minimal, "minimal", a.minimal, "use only what every WebGPU device offers")
	flags.BoolVar(&a.json, "json", a.json, "print one JSON object instead of a summary")
}

func (a *app) addColumnsFlag(reader *cobra.Command) {
	reader.Flags().Func("columns", "each point of a .bin file has `N` float32 values (default 4, or 5 in a .pcd.bin)", into(&a.columns, parseColumns))
}

// jobError is a failure of the work itself. Every other error, cobra's included, is wrong usage.
type jobError struct{ error }

// usageError is wrong usage that only shows once a command has started.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// job adapts a command's work to cobra.
func job(work func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		err := work(command.Context(), args)
		if err == nil || errors.As(err, new(usageError)) {
			return err
		}
		return jobError{err}
	}
}
