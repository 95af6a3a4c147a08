package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/render/layer"
	"github.com/voxcast/voxcast/internal/run/batch"
)

// batchable are the commands that turn an input into an output.
var batchable = map[string]func(*app) *cobra.Command{
	"carve": (*app).carveCommand, "cast": (*app).castCommand, "convert": (*app).convertCommand,
	"distance": (*app).distanceCommand, "downsample": (*app).downsampleCommand, "grid": (*app).gridCommand,
	"occupancy": (*app).occupancyCommand, "render": (*app).renderCommand, "voxelize": (*app).voxelizeCommand,
}

// task is the command that a batch runs on each input.
type task struct {
	name  string
	flags []taskFlag
	// arguments follow the input, as the rest of a scene does.
	arguments []string
}

type taskFlag struct {
	name, value string
	isFile      bool
}

// turn is one run of a task. It takes the place of the device and of standard output.
type turn struct {
	// compute is given the work, and the effort that it needs beyond the input's bytes.
	compute func(asked effort, work func(dev *engine.Device) error) error
	result  any
	files   []string
}

type turnKey struct{}

// errNoFurther ends a turn that is not meant to compute.
var errNoFurther = errors.New("the turn goes no further")

type helpWanted struct {
	error
	command *cobra.Command
}

func (a *app) taskCommand(name string) *cobra.Command {
	command := batchable[name](a)
	if name != "carve" {
		a.addColumnsFlag(command)
	}
	return command
}

// parseTask also sets the flags that every command takes, which may stand on either side of the --.
func (a *app) parseTask(words []string) (*task, error) {
	t := &task{name: words[0]}
	if batchable[t.name] == nil {
		return nil, fmt.Errorf("batch cannot run %q; after -- give one of %s", t.name, strings.Join(slices.Sorted(maps.Keys(batchable)), ", "))
	}
	command, shared := a.taskCommand(t.name), pflag.NewFlagSet("", pflag.ContinueOnError)
	a.addSharedFlags(shared)
	flags := command.Flags()
	flags.AddFlagSet(shared)
	err := flags.ParseAll(words[1:], func(flag *pflag.Flag, value string) error {
		if flag.Name == "output" {
			return errors.New("batch names the outputs itself; leave out -o, and give --out and --ext before the --")
		}
		if kind, _ := pflag.UnquoteUsage(flag); shared.Lookup(flag.Name) == nil {
			_, notModel := geom.LidarPreset(strings.TrimSpace(value))
			t.flags = append(t.flags, taskFlag{flag.Name, value, kind == "FILE" || kind == "MODEL" && notModel != nil})
		}
		return flags.Set(flag.Name, value)
	})
	if errors.Is(err, pflag.ErrHelp) {
		command.SetOut(a.stdout)
		return nil, helpWanted{err, command}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.name, err)
	}
	if t.name == "carve" && flags.Changed("grid") {
		return nil, errors.New("each input of a batch is carve's --grid; leave that flag out")
	}
	t.arguments = flags.Args()
	slices.SortStableFunc(t.flags, func(a, b taskFlag) int { return strings.Compare(a.name, b.name) })
	return t, nil
}

func (t *task) computes() bool { return t.name != "convert" }

func (t *task) suffix(extension string) string {
	if t.name == "render" {
		return "." + cmp.Or(extension, "png")
	}
	return "." + cmp.Or(extension, "npz")
}

func (t *task) words() []string {
	words := append([]string{t.name}, t.arguments...)
	for _, flag := range t.flags {
		words = append(words, "--"+flag.name+"="+flag.value)
	}
	return words
}

// files are those that are read with every input.
func (t *task) files() []string {
	files := slices.Clone(t.arguments)
	for _, flag := range t.flags {
		if flag.isFile {
			files = append(files, strings.TrimSpace(flag.value))
		}
	}
	return slices.DeleteFunc(files, func(path string) bool { return path == layer.DemoName })
}

// run makes the command anew, since a command keeps its flags and its progress in variables of its own.
func (t *task) run(ctx context.Context, input, output string, turn *turn) (warnings []string, err error) {
	a := &app{stdout: io.Discard, stderr: io.Discard, turn: turn}
	command := a.taskCommand(t.name)
	flags, arguments := append(slices.Clone(t.flags), taskFlag{name: "output", value: output}), append([]string{input}, t.arguments...)
	if t.name == "carve" {
		flags, arguments = append(flags, taskFlag{name: "grid", value: input}), t.arguments
	}
	for _, flag := range flags {
		if err := command.Flags().Set(flag.name, flag.value); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(command.ValidateArgs(arguments), command.ValidateRequiredFlags()); err != nil {
		return nil, err
	}
	command.SetContext(context.WithValue(ctx, turnKey{}, turn))
	err = command.RunE(command, arguments)
	if failure, ok := errors.AsType[jobError](err); ok {
		err = failure.error
	}
	return a.warnings, err
}

// check runs the command on an input that is not there, which gets as far as the flags are sound.
func (t *task) check(ctx context.Context, job batch.Job) error {
	const missing = ".voxcast-no-input.bin" // For a .bin, --columns is not refused.
	stop := func(effort, func(*engine.Device) error) error { return errNoFurther }
	_, err := t.run(ctx, filepath.Join(job.Folder, missing), filepath.Join(job.Folder, "NAME"+job.Suffix), &turn{compute: stop})
	if err == nil || errors.Is(err, errNoFurther) || strings.Contains(err.Error(), missing) {
		return job.CheckFiles()
	}
	return fmt.Errorf("%s: %w", t.name, err)
}

// effortOfAll goes by the bytes of all items and, if those are few, by what the command asks of a middling one.
func (t *task) effortOfAll(ctx context.Context, items []*batch.Item) (total effort) {
	if !t.computes() {
		return 0
	}
	shared := unpackedBytes(t.files())
	for _, item := range items {
		total += byteEffort * effort(weightOf(item)+shared)
	}
	if !total.isSmall() {
		return total
	}
	const tries = 4
	bySize := slices.SortedStableFunc(slices.Values(items), func(a, b *batch.Item) int { return cmp.Compare(a.Size, b.Size) })
	for _, item := range bySize[len(items)/2 : min(len(items), len(items)/2+tries)] {
		sample := batch.Guarded(item, func() batch.Outcome {
			_, err := t.run(ctx, item.Input, item.Output, &turn{compute: func(asked effort, _ func(*engine.Device) error) error {
				total += asked * effort(len(items))
				return errNoFurther
			}})
			return batch.Outcome{Err: err}
		})
		if errors.Is(sample.Err, errNoFurther) {
			break
		}
	}
	return total
}

// takeTurn is withSuitedDevice within a batch.
func takeTurn[Input any](ctx context.Context, a *app, asked func(Input) effort, read func(context.Context) (Input, error), work func(*engine.Device, Input) error) error {
	input, err := read(ctx)
	if err != nil {
		return err
	}
	var more effort
	if asked != nil {
		more = asked(input)
	}
	ofReading := a.warnings
	return a.turn.compute(more, func(dev *engine.Device) error {
		a.warnings, a.turn.files = slices.Clone(ofReading), nil // without those of an attempt that failed
		return work(dev, input)
	})
}
