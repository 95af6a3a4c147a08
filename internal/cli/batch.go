package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/voxcast/voxcast/internal/run/batch"
	"github.com/voxcast/voxcast/internal/run/failover"
)

// inputRoom bounds the bytes of the inputs that are under way for each device. A larger input goes alone.
const inputRoom = 256 << 20

type batchFlags struct {
	folder, extension string
	shard             *batch.Shard
}

func (a *app) batchCommand() *cobra.Command {
	var f batchFlags
	command := &cobra.Command{
		Use:   "batch INPUTS... --out DIR [--ext EXT] [--shard I/N] -- COMMAND [FLAGS]",
		Short: "Run a command over files, folders or globs, and go on where an earlier run stopped",
		Example: "  voxcast batch velodyne --out arrays -- voxelize --size 0.1\n" +
			"  voxcast batch 'parts/**/*.stl' --out fields --shard 0/4 -- distance --resolution 64 --query signed\n" +
			"  voxcast batch scans --out clouds --ext ply -- convert",
		Args: func(command *cobra.Command, args []string) error {
			if dash := command.ArgsLenAtDash(); dash < 0 || dash == len(args) {
				return errors.New("batch needs a command after --, such as -- voxelize --size 0.1")
			}
			return someFiles(command, args[:command.ArgsLenAtDash()])
		},
	}
	command.RunE = job(func(ctx context.Context, args []string) error {
		dash := command.ArgsLenAtDash()
		task, err := a.parseTask(args[dash:])
		if help, ok := errors.AsType[helpWanted](err); ok {
			return help.command.Help()
		} else if err != nil {
			return usageError{err}
		}
		return a.batch(ctx, args[:dash], task, f)
	})
	command.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		if strings.HasPrefix(err.Error(), "unknown") {
			return fmt.Errorf("%w; the command and its flags go after --", err)
		}
		return err
	})
	flags := command.Flags()
	flags.Func("out", "write the outputs and the report in the folder `DIR`, which is made if need be", into(&f.folder, parsePath))
	flags.Func("ext", "the outputs' format `EXT`, such as ply (default npz, or png for render)", into(&f.extension, parseExtension))
	flags.Func("shard", "do only part `I/N` of the inputs, counting from 0 (default: that of a Slurm job array or a Kubernetes indexed Job)",
		into(&f.shard, optional(batch.ParseShard)))
	require(command, "out")
	return command
}

func parseExtension(text string) (string, error) {
	if text = strings.TrimPrefix(text, "."); text == "" || strings.ContainsAny(text, `./\`) {
		return "", errors.New("give one extension, such as npz")
	}
	return strings.ToLower(text), nil
}

func (f batchFlags) chooseShard() (shard batch.Shard, source string, err error) {
	if f.shard != nil {
		return *f.shard, "--shard", nil
	}
	return batch.ShardFromEnvironment(os.Getenv)
}

func (a *app) batch(ctx context.Context, inputs []string, task *task, f batchFlags) (err error) {
	shard, shardSource, err := f.chooseShard()
	if err != nil {
		return usageError{err}
	}
	choice, err := a.chooseDevice()
	if err != nil {
		return err
	}
	job := batch.Job{
		Inputs: inputs, Folder: f.folder, Suffix: task.suffix(f.extension), Shard: shard,
		Words: append(task.words(), choice.spec), Files: task.files(),
	}
	defer job.Reserve()()
	if err := task.check(ctx, job); err != nil {
		return usageError{err}
	}
	unlock, err := job.Lock()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	makePlan := func(context.Context) (*batch.Plan, error) { return batch.NewPlan(job) }
	if failover.IsAuto(choice.spec) {
		plan, err := makePlan(ctx)
		if err != nil {
			return err
		}
		makePlan = func(context.Context) (*batch.Plan, error) { return plan, nil }
		if task.effortOfAll(ctx, plan.Pending).isSmall() {
			choice.spec = "cpu"
			if task.computes() {
				a.warnOfNoRuntime()
			}
		}
	}
	return withStation(ctx, a, choice, makePlan, func(s *failover.Station, plan *batch.Plan) error {
		return a.runPlan(ctx, s, task, plan, shardSource)
	})
}

func (a *app) runPlan(ctx context.Context, s *failover.Station, task *task, plan *batch.Plan, shardSource string) (err error) {
	crew := newCrew(s)
	defer func() { err = errors.Join(err, crew.close()) }()
	tally := a.newTally(plan)
	room := int64(inputRoom)
	if a.memory > 0 {
		room = max(1, min(room, a.memory/8))
	}
	err = batch.Runner{
		Room: room * int64(len(crew.stations)), Heaviest: room, Weight: weightOf,
		Work:       func(ctx context.Context, item *batch.Item) batch.Outcome { return crew.do(ctx, task, item) },
		AllStarted: crew.lanes.End,
		Finished:   tally.add,
	}.Run(ctx, plan)
	tally.bar.clear()
	if err != nil {
		return err
	}
	return tally.report(crew, shardSource)
}

func weightOf(item *batch.Item) int64 { return unpacked(item.Input, item.Size) }
